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
        let rows = read_rows(bytes, &COLUMNS, "views")?;
        rows.iter().map(|row| Ok(Self::new(&row.names[0], &row.names[1], camera_of(row)?))).collect()
    }
}

/// Reads the cameras of a flight: a list like that of [`BenchView::parse_list`], without the two names.
#[doc(hidden)]
pub fn parse_flight(bytes: &[u8]) -> Result<Vec<Camera>, ViewsError> {
    read_rows(bytes, &COLUMNS[2..], "cameras")?.iter().map(camera_of).collect()
}

fn read_rows(bytes: &[u8], columns: &[Column], what: &str) -> Result<Vec<Row>, ViewsError> {
    let lookalike =
        || Lookalike::of_bytes(bytes).map(|found| found.explain(&format!("a list of {what} is text, such as CSV")));
    let rows = table::read(bytes, columns).map_err(|cause| ViewsError(lookalike().unwrap_or(cause)))?;
    if rows.is_empty() { Err(ViewsError(format!("it lists no {what}"))) } else { Ok(rows) }
}

fn camera_of(Row { line, points, .. }: &Row) -> Result<Camera, ViewsError> {
    let camera = Camera::looking_at(points[0], points[1]);
    camera.validate().map(|()| camera).map_err(|error| ViewsError(format!("line {line}: {error}")))
}
