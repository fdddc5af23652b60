//! A scripted flight through the endless world: the frame thread's time, the memory, and the picture at the end.
//!
//! Options, each followed by a number: `--distance`, `--far-distance`, `--view`, `--horizon`, `--speed`,
//! `--kib`, `--frame-ms`.

use std::error::Error;
use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use voxcast::glam::{DQuat, DVec2, DVec3, UVec2};
use voxcast::render::{Camera, CpuRenderer, Frame, Gpu, Headless, Mode};
use voxcast::stream::{Settings, Status, Streamer};
use voxcast::terrain::{self, BUILTIN_SEED, Terrain};
use voxcast::wgpu::{PollType, SubmissionIndex};
use voxcast::world::GridId;
use voxcast::{Grid, Palette, Scene};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The traversal's tolerance of 5 × 10⁻⁷ radians, in pixels of the checked views.
const EDGE_PIXELS: f64 = 3e-4;

/// What an update may add until the first view is loaded, as in the viewer.
const LOADING_BYTES_AN_UPDATE: u64 = 2 << 20;

/// The ground is checked in one frame of this many. It shares no factor with the frames between a window's moves.
const CHECK_INTERVAL: usize = 7;

struct Options {
    /// Cells flown from the origin, and from a million cells out.
    distances: [f64; 2],
    /// Cells a frame.
    speed: f64,
    /// The least time from one frame to the next.
    frame: Duration,
    settings: Settings,
}

impl Options {
    fn parse() -> Result<Self> {
        let (settings, frame) = (Settings::new().horizon(65_536), Duration::from_secs(1) / 60);
        let mut options = Self { distances: [100_000.0, 6_000.0], speed: 4.0, frame, settings };
        let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
        while let Some(name) = arguments.next() {
            let value =
                arguments.next().and_then(|value| value.parse().ok()).filter(|value| (0.0..1e9).contains(value));
            let value: f64 = value.ok_or_else(|| format!("{name} takes a number"))?;
            match name.as_str() {
                "--distance" => options.distances[0] = value,
                "--far-distance" => options.distances[1] = value,
                "--view" => options.settings = options.settings.view_distance(value as u32),
                "--horizon" => options.settings = options.settings.horizon(value as u32),
                "--speed" => options.speed = value.max(0.01),
                "--kib" => options.settings = options.settings.bytes_per_update(value as u64 * 1024),
                "--frame-ms" => options.frame = Duration::from_secs_f64(value / 1e3),
                _ => return Err(format!("there is no option {name}").into()),
            }
        }
        Ok(options)
    }
}

struct Flight {
    scene: Scene,
    grid: GridId,
    streamer: Streamer,
    headless: Headless,
    submitted: Option<SubmissionIndex>,
}

impl Flight {
    fn start(gpu: &Gpu, settings: Settings, eye: DVec3) -> Result<Self> {
        let mut scene = Scene::from_grid(Grid::new(), Palette::builtin());
        let grid = scene.first_grid().expect("the scene has a grid");
        let settings = settings.device_limit(gpu.device.limits().max_storage_buffer_binding_size);
        let streamer = Streamer::new(Terrain::new(BUILTIN_SEED, scene.palette_mut()), settings);
        let mut flight = Self { scene, grid, streamer, headless: Headless::new(gpu), submitted: None };
        flight.streamer.set_settings(settings.bytes_per_update(LOADING_BYTES_AN_UPDATE));
        let (started, mut whole_view) = (Instant::now(), None);
        loop {
            let (status, spent) = flight.frame(eye)?;
            whole_view = whole_view.or((status.shown_distance >= status.horizon).then(|| started.elapsed()));
            if status.is_settled {
                break;
            }
            std::thread::sleep(Duration::from_secs_f64((1.0 / 60.0 - spent.iter().sum::<f64>() / 1e3).max(0.0)));
        }
        let [whole_view, all] = [whole_view.unwrap_or_default(), started.elapsed()].map(|time| time.as_secs_f64());
        println!("\nThe view reached the horizon in {whole_view:.2} s, and all of it was loaded in {all:.1} s");
        flight.streamer.set_settings(settings);
        Ok(flight)
    }

    /// Returns the milliseconds spent in the streamer, in packing and recording the upload, and in submitting it.
    fn frame(&mut self, eye: DVec3) -> Result<(Status, [f64; 3])> {
        let gpu = self.headless.gpu().clone();
        let mut encoder = gpu.encoder();
        let mut last = Instant::now();
        let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() * 1e3;
        let status = self.streamer.update(&mut self.scene[self.grid], eye);
        let streaming = lap();
        self.headless.resident_mut().update(&gpu.queue, &mut encoder, &self.scene)?;
        let uploading = lap();
        let submitted = gpu.queue.submit([encoder.finish()]);
        let submitting = lap();
        // As in a game, the GPU works on one frame while the next is made.
        if let Some(previous) = self.submitted.replace(submitted) {
            gpu.device.poll(PollType::Wait { submission_index: Some(previous), timeout: None })?;
        }
        gpu.check()?;
        Ok((status, [streaming, uploading, submitting]))
    }

    /// Of the rays from the air that would pass below all ground within the horizon: how many reach the sky, and how
    /// many there are. They go through water.
    fn rays_through_the_ground(&self, eye: DVec3, turn: f64, horizon: u32) -> Result<[usize; 2]> {
        const FLOOR: f64 = -256.0;
        let (eye, size) = (eye.with_y(3000.0), UVec2::new(128, 256));
        let camera =
            Camera::looking_at(eye, eye + DQuat::from_rotation_y(turn) * DVec3::new(1.0, -0.8, 0.0)).perspective(76.0);
        let picture = self.headless.render(&Frame::new(camera).with_mode(Mode::ShadowDepth), size)?;
        let (rays, mut counts) = (camera.rays(size), [0; 2]);
        for (at, depth) in (0..).zip(&picture.depth) {
            let distance = (FLOOR - eye.y) / rays.through_pixel(UVec2::new(at % size.x, at / size.x)).direction.y;
            if (0.0..f64::from(horizon)).contains(&distance) {
                counts[0] += usize::from(depth.is_infinite());
                counts[1] += 1;
            }
        }
        Ok(counts)
    }

    fn fresh_upload(&self) -> Result<Headless> {
        let mut fresh = Headless::new(self.headless.gpu());
        fresh.update(&self.scene)?;
        Ok(fresh)
    }

    /// The pixels, of four views that face all round, whose colour or depth differs from a fresh upload's: those
    /// whose ray grazes a voxel's edge, where other leaps may round the other way, and the rest.
    fn differing_pixels(&self, eye: DVec3) -> Result<(usize, usize)> {
        let fresh = self.fresh_upload()?;
        let (cpu, mut grazing, mut wrong) = (CpuRenderer::new(&self.scene), 0, 0);
        for frame in views_round(eye) {
            let (a, b) = (self.headless.render(&frame, [1280, 720])?, fresh.render(&frame, [1280, 720])?);
            assert!(b.depth.iter().any(|depth| depth.is_finite()), "the view is empty");
            let rays = frame.camera.rays(a.size);
            for at in (0..a.color.len()).filter(|&at| (a.color[at], a.depth[at]) != (b.color[at], b.depth[at])) {
                let center = DVec2::new((at % 1280) as f64, (at / 1280) as f64) + 0.5;
                let seen = |position| cpu.hit(&rays, position, u32::MAX).map(|hit| (hit.cell, hit.face));
                let mut nearby =
                    (0..16).map(|step| center + DVec2::from_angle(f64::from(step) * TAU / 16.0) * EDGE_PIXELS);
                *(if nearby.any(|position| seen(position) != seen(center)) { &mut grazing } else { &mut wrong }) += 1;
            }
        }
        Ok((grazing, wrong))
    }
}

fn views_round(eye: DVec3) -> [Frame; 4] {
    [0.0, 0.25, 0.5, 0.75].map(|turn| {
        let toward = DQuat::from_rotation_y(turn * TAU) * DVec3::new(1.0, -0.5, 0.2);
        Frame::new(Camera::looking_at(eye.with_y(520.0), eye.with_y(520.0) + toward)).with_mode(Mode::Albedo)
    })
}

/// Leaps that have not grown back yet show as more steps.
fn mean_steps(headless: &Headless, eye: DVec3) -> Result<f64> {
    let views = views_round(eye).iter().map(|frame| headless.steps(frame, [320, 180])).collect::<Vec<_>>();
    let steps = views.into_iter().collect::<std::result::Result<Vec<_>, _>>()?.concat();
    Ok(steps.iter().copied().map(f64::from).sum::<f64>() / steps.len() as f64)
}

/// The process's resident memory in kilobytes, where the system tells it.
fn resident_kilobytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
}

fn print_percentiles(name: &str, times: impl Iterator<Item = f64>) {
    let mut times: Vec<_> = times.collect();
    if times.is_empty() {
        return;
    }
    times.sort_by(f64::total_cmp);
    let [median, high, most] = [0.5, 0.99, 1.0].map(|share| times[((times.len() - 1) as f64 * share).ceil() as usize]);
    println!("| {name} | {median:.2} | {high:.2} | {most:.2} |");
}

fn fly(gpu: &Gpu, options: &Options, mut eye: DVec3, distance: f64) -> Result<()> {
    let frames = (distance / options.speed).ceil() as usize;
    let mut flight = Flight::start(gpu, options.settings, eye)?;
    let Status { view_distance, horizon, .. } = flight.streamer.status();
    println!(
        "\n{distance} cells from {eye} at {} a frame, exact to {view_distance} and drawn to {horizon}\n",
        options.speed
    );
    println!("| Flown | Grid, MB | GPU in use, MB | GPU allocated, MB | Process, MB |\n|--:|--:|--:|--:|--:|");

    let (mut times, mut moves, mut least_loaded) = (Vec::with_capacity(frames), Vec::new(), 100);
    let (mut fallen, mut aimed) = (0, 0);
    for frame in 0..=frames {
        if frame % frames.div_ceil(10) == 0 {
            let resident = flight.headless.resident();
            let [grid, live, allocated] =
                [flight.scene[flight.grid].cpu_bytes(), resident.live_bytes(), resident.gpu_bytes()]
                    .map(|all| all / 1_000_000);
            let process = resident_kilobytes().map_or("unknown".to_owned(), |all| (all * 1024 / 1_000_000).to_string());
            println!("| {:.0} | {grid} | {live} | {allocated} | {process} |", frame as f64 * options.speed);
        }
        let began = Instant::now();
        // The course swings from side to side, so that the window moves along both axes and both ways.
        eye +=
            DQuat::from_rotation_y(1.4 * (frame as f64 * options.speed / 1500.0).sin()) * DVec3::NEG_X * options.speed;
        let window = flight.scene[flight.grid].window();
        let (status, spent) = flight.frame(eye)?;
        times.push(spent);
        moves.extend((flight.scene[flight.grid].window() != window).then(|| spent.iter().sum::<f64>()));
        least_loaded = least_loaded.min(status.percent_loaded);
        if frame % CHECK_INTERVAL == 0 && horizon > view_distance {
            let [through, all] = flight.rays_through_the_ground(eye, frame as f64, horizon)?;
            fallen += through;
            aimed += all;
        }
        std::thread::sleep(options.frame.saturating_sub(began.elapsed()));
    }
    let (streamed_steps, fresh_steps) = (mean_steps(&flight.headless, eye)?, mean_steps(&flight.fresh_upload()?, eye)?);
    while !flight.frame(eye)?.0.is_settled {}

    println!("\n| Frame thread, ms | Median | 99th percentile | Most |\n|---|--:|--:|--:|");
    print_percentiles("`Streamer::update`", times.iter().map(|spent| spent[0]));
    print_percentiles("`GpuGridResident::update`", times.iter().map(|spent| spent[1]));
    print_percentiles("Submitting", times.iter().map(|spent| spent[2]));
    print_percentiles("All three", times.iter().map(|spent| spent.iter().sum()));
    print_percentiles("All three, where the window moves", moves.into_iter());
    let (grazing, wrong) = flight.differing_pixels(eye)?;
    println!("\nAt least {least_loaded}% of the view was loaded.");
    println!("Of {aimed} rays aimed at the ground, {fallen} reached the sky.");
    println!("In flight a ray takes {streamed_steps:.1} steps, and {fresh_steps:.1} after a fresh upload.");
    println!("Against a fresh upload, {grazing} pixels differ on an edge, and {wrong} elsewhere.");
    if wrong == 0 && fallen == 0 { Ok(()) } else { Err("the streamed picture is wrong".into()) }
}

fn main() -> Result<()> {
    let (options, gpu) = (Options::parse()?, Gpu::open(None)?);
    println!("{}, {:?}", gpu.adapter.get_info().name, options.settings);
    let starts = [terrain::builtin_viewpoint().eye, DVec3::new(1e6, 200.0, -1e6)];
    let mut flights = starts.into_iter().zip(options.distances).filter(|&(_, distance)| distance > 0.0);
    flights.try_for_each(|(start, distance)| fly(&gpu, &options, start, distance))
}
