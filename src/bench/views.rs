//! Benchmark cameras, and the file that lists them.

use glam::DVec3;

use crate::render::Camera;
use crate::text;

/// A named camera for a named scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BenchView {
    /// The stem of the scene's file.
    pub scene: String,
    /// The view's name.
    pub name: String,
    /// The camera.
    pub camera: Camera,
}

/// A fault in a list of views.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ViewsError(String);

impl BenchView {
    /// A view from its parts.
    pub fn new(scene: impl Into<String>, name: impl Into<String>, camera: Camera) -> Self {
        Self { scene: scene.into(), name: name.into(), camera }
    }

    /// Reads lines of eight fields between tabs: scene, view, the eye's x, y and z, and the target's. Lines that
    /// start with `#` are comments. A spreadsheet's heading, quotes, commas or semicolons are understood. Cameras
    /// have a vertical field of view of 60°.
    pub fn parse_list(bytes: &[u8]) -> Result<Vec<Self>, ViewsError> {
        let text =
            text::decode(bytes).map_err(|line| ViewsError(format!("line {line}: it is neither UTF-8 nor UTF-16")))?;
        let lines = (1..).zip(text.lines().map(cells_of));
        let mut lines =
            lines.filter(|(_, cells)| cells.first().is_some_and(|first| !first.starts_with('#'))).peekable();
        lines.next_if(|(_, cells)| {
            cells[0].eq_ignore_ascii_case("scene") && cells.iter().all(|cell| cell.parse::<f64>().is_err())
        });
        let parse = |(number, cells): (u32, Vec<_>)| {
            Self::parse(&cells).map_err(|cause| ViewsError(format!("line {number}: {cause}")))
        };
        let views: Vec<_> = lines.map(parse).collect::<Result<_, _>>()?;
        if views.is_empty() { Err(ViewsError("it lists no views".into())) } else { Ok(views) }
    }

    fn parse(cells: &[&str]) -> Result<Self, String> {
        let (names, rest) = cells.split_at(cells.len().min(2));
        let fields: Vec<_> =
            names.iter().copied().chain(rest.iter().flat_map(|cell| cell.split_whitespace())).collect();
        let [scene, name, ref numbers @ ..] = <[&str; 8]>::try_from(fields.as_slice())
            .map_err(|_| format!("{} fields, and a view has 8: scene, view, eye x y z, target x y z", fields.len()))?;
        let numbers = numbers.iter().map(|field| field.parse().map_err(|_| format!("{field:?} is not a number")));
        let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
        let camera = Camera::looking_at(DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..]));
        camera.validate().map_err(|error| error.to_string())?;
        Ok(Self::new(scene, name, camera))
    }
}

/// The cells of a line that hold something. Names may hold spaces, unless spaces are the only separator.
fn cells_of(line: &str) -> Vec<&str> {
    let separator = ['\t', ';', ','].into_iter().find(|&separator| line.contains(separator)).unwrap_or(' ');
    line.split(separator).map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty()).collect()
}
