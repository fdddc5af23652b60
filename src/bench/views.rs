//! Benchmark cameras, and the file that lists them.

use crate::lookalike::Lookalike;
use crate::render::Camera;
use crate::text::table::{self, Column, Row};

const COLUMNS: [Column; 4] = [
    Column::Name(&["scene"]),
    Column::Name(&["view", "name", "camera"]),
    Column::Point("eye"),
    Column::Point("target"),
];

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

    /// Reads lines of eight fields: scene, view, the eye's x, y and z, and the target's. Tabs, commas or semicolons
    /// separate them, a field may be quoted, and lines that start with `#` are comments.
    ///
    /// A heading with `scene`, `view`, `eye x` and so on may put the columns in any order. Columns under other headings
    /// are ignored. Cameras have a vertical field of view of 60°.
    pub fn parse_list(bytes: &[u8]) -> Result<Vec<Self>, ViewsError> {
        let lookalike =
            || Lookalike::of_bytes(bytes).map(|found| found.explain("a list of views is text, such as CSV"));
        let rows = table::read(bytes, &COLUMNS).map_err(|cause| ViewsError(lookalike().unwrap_or(cause)))?;
        if rows.is_empty() {
            return Err(ViewsError("it lists no views".into()));
        }
        let to_view = |Row { line, names, points }: &Row| {
            let camera = Camera::looking_at(points[0], points[1]);
            camera.validate().map_err(|error| ViewsError(format!("line {line}: {error}")))?;
            Ok(Self::new(&names[0], &names[1], camera))
        };
        rows.iter().map(to_view).collect()
    }
}
