//! The viewer with no window: events go in, and the scene, the camera and the files are checked.

mod camera;
mod clipping;
mod device;
mod editing;
mod files;
mod limits;
mod merging;
mod meshes;
mod parts;
mod recovery;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect, pos2, vec2};
use tempfile::TempDir;
use voxcast::formats::{self, LoadOptions};
use voxcast::glam::UVec2;
use voxcast::render::{Projection, Traversal};
use voxcast::{CellBox, Grid, Scene, Voxel};

use super::app::{App, Claims, Viewport};
use super::session::{Folders, Level, Recovery, Session, Streaming, Waker};
use crate::input::CatalogArgs;

const GREY: Voxel = Voxel::color([128; 3]);
const CENTER: Pos2 = pos2(200.0, 150.0);

/// 20 × 3 × 20 cells from the origin.
fn slab() -> Grid {
    let mut grid = Grid::new();
    grid.fill(CellBox::new([0, 0, 0], [19, 2, 19]), GREY).unwrap();
    grid
}

fn write_grid(path: &Path, grid: Grid) {
    formats::save(path, &Scene::from(grid)).unwrap();
}

fn read_grid(path: &Path) -> Grid {
    let scene = formats::load(path, &LoadOptions::new()).unwrap().scene;
    scene[scene.first_grid().unwrap()].clone()
}

/// An app whose viewport is 400 × 300 points at two pixels a point, with a folder of its own.
struct Desk {
    app: App,
    folder: TempDir,
}

impl Desk {
    /// The file is still loading.
    fn starting(folder: TempDir, file: Option<&str>, catalogs: &[&str]) -> Self {
        let path = |name: &str| folder.path().join(name);
        let folders = Folders { autosaves: path("autosaves"), rescues: path("") };
        let sources = CatalogArgs { catalogs: catalogs.iter().copied().map(path).collect(), ..Default::default() };
        let session = new_session(file.map(path), sources, folders);
        let mut app = App::new(session, Traversal::Leap);
        app.set_viewport(Viewport {
            rect: Rect::from_center_size(CENTER, vec2(400.0, 300.0)),
            pixels: UVec2::new(800, 600),
        });
        Self { app, folder }
    }

    fn open(folder: TempDir, file: Option<&str>, catalogs: &[&str]) -> Self {
        let mut desk = Self::starting(folder, file, catalogs);
        desk.app.streaming = Some(Streaming { view_distance: 128, horizon: 0, bytes_per_frame: 48 << 10 });
        desk.finish_work();
        assert!(desk.app.session.has_document(), "{:?}", desk.app.session.outcome);
        desk
    }

    fn folder_with_slab() -> TempDir {
        let folder = TempDir::new().unwrap();
        write_grid(&folder.path().join("slab.vxc"), slab());
        folder
    }

    /// The slab, from straight above.
    fn with_slab() -> Self {
        let mut desk = Self::open(Self::folder_with_slab(), Some("slab.vxc"), &[]);
        desk.press(&[Key::Num7]);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn grid(&self) -> &Grid {
        let scene = &self.app.session.document.scene;
        &scene[scene.first_grid().unwrap()]
    }

    fn is_edited(&self) -> bool {
        self.app.title().contains('*')
    }

    fn error(&self) -> Option<&str> {
        let is_error = |level| matches!(level, Level::Error(_));
        self.app.session.notices.all().iter().find(|notice| is_error(notice.level)).map(|notice| notice.text.as_str())
    }

    fn warnings(&self) -> Vec<&str> {
        let warnings = self.app.session.notices.all().iter().filter(|notice| notice.level == Level::Warning);
        warnings.map(|notice| notice.text.as_str()).collect()
    }

    /// One step of the history.
    fn set(&mut self, cell: [i32; 3], voxel: Voxel) {
        let document = &mut self.app.session.document;
        let cells = CellBox::at(cell.into());
        document.change(document.scene.first_grid().unwrap(), |grid| grid.fill(cells, voxel)).unwrap();
        document.history.end_step();
    }

    fn advance(&mut self, now: Instant) {
        self.app.advance(now, &mut |_, _| Ok(()));
    }

    #[track_caller]
    fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !is_done(self) {
            assert!(Instant::now() < deadline, "it never happened: {:?}", self.app.session.notices);
            std::thread::sleep(Duration::from_millis(2));
            self.advance(Instant::now());
        }
    }

    #[track_caller]
    fn finish_work(&mut self) {
        self.wait_until(|desk| desk.app.session.activity().is_none());
    }

    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        let claims = Claims { is_typing: false, covers: &|_| false };
        self.app.take_input(events.into_iter().collect(), &claims);
        while self.app.input.has_backlog() {
            self.app.take_input(Vec::new(), &claims);
        }
    }

    fn press(&mut self, keys: &[Key]) {
        keys.iter().for_each(|&key| self.press_with(Modifiers::NONE, key));
    }

    fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.send([true, false].map(|pressed| key_event(key, pressed, modifiers)));
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.send([button(from, true), Event::PointerMoved(to), button(to, false)]);
    }

    fn turn_wheel(&mut self, at: Pos2, notches: f32) {
        let (unit, phase, modifiers) = (MouseWheelUnit::Line, egui::TouchPhase::Move, Modifiers::NONE);
        self.send([Event::PointerMoved(at), Event::MouseWheel { unit, delta: vec2(0.0, notches), phase, modifiers }]);
    }

    /// Where the view from above shows a column of cells.
    fn above(&self, x: i32, z: i32) -> Pos2 {
        let camera = self.app.camera();
        let Projection::Orthographic { height } = camera.projection else { panic!("{camera:?}") };
        let offset = vec2(x as f32 + 0.5 - camera.eye.x as f32, z as f32 + 0.5 - camera.eye.z as f32);
        CENTER + offset * 300.0 / height as f32
    }

    fn click_above(&mut self, x: i32, z: i32) {
        self.drag(PointerButton::Primary, self.above(x, z), self.above(x, z));
    }

    fn brush_color(&self) -> Voxel {
        Voxel::color(self.app.editor.color)
    }
}

fn key_event(key: Key, pressed: bool, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers }
}

fn new_session(file: Option<PathBuf>, sources: CatalogArgs, folders: Folders) -> Session {
    let waker: Waker = Arc::new(|| {});
    Session::new(file, None, sources, Recovery::start(folders, &waker), waker)
}
