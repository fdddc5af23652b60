//! The tab for the brush's shape, and its colour or block.

use std::collections::{HashMap, HashSet};

use egui::{ColorImage, Rect, Sense, TextEdit, TextureHandle, Ui, Vec2, pos2, vec2};
use voxcast::blocks::{Atlas, Block, BlockId, BlockShape, PaletteRevision, StableBlockId};
use voxcast::glam::{BVec3, Vec3};
use voxcast::{Face, Palette, Voxel};

use super::block_states::StatePicker;
use super::color::{ColorPicker, hex, mark, opaque};
use super::swatches;
use super::theme::{ROUNDING, WELL};
use super::widgets::{Scale, choose, heading, slider, toggles};
use crate::terminal;
use crate::viewer::app::{App, BRUSH_SIZES, Brush};

const COLUMNS: usize = 7;
const GAP: f32 = 4.0;
/// With more blocks than this there is a field to search them.
const MAX_UNSEARCHED: usize = 6 * COLUMNS;
const MAX_ICON_TEXELS: u32 = 32;

#[derive(Default)]
pub struct BrushTab {
    /// Whether the file's palette shows, in place of the free colour and the blocks.
    shows_swatches: bool,
    last_swatch: Option<u8>,
    color: ColorPicker,
    search: String,
    shelf: Shelf,
    states: StatePicker,
}

/// The blocks on offer, for one palette and one search.
#[derive(Default)]
struct Shelf {
    made_for: Option<(PaletteRevision, String)>,
    blocks: Vec<BlockId>,
    atlas: Option<Atlas>,
    tiles: HashMap<u32, Option<TextureHandle>>,
}

/// What to call a voxel.
pub fn name_of(voxel: Voxel, palette: &Palette) -> String {
    let name = voxel.as_block().and_then(|id| palette.block(id)).map(|block| block.name.as_str());
    match (name.filter(|name| !name.is_empty()), voxel.material(palette)) {
        (Some(name), _) => terminal::plain_text(name),
        (None, material) => material.map_or(String::new(), |material| hex(material.color)),
    }
}

impl BrushTab {
    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        let editor = &mut app.editor;
        heading(ui, "Shape");
        let shapes = [(Brush::Voxel, "Voxel"), (Brush::Box, "Box"), (Brush::Sphere, "Sphere"), (Brush::Drag, "Drag")];
        choose(ui, &mut editor.brush, &shapes);
        let voxels = |count| if count == 1 { "1 voxel".into() } else { format!("{count} voxels") };
        ui.add_enabled_ui(editor.brush != Brush::Voxel, |ui| match editor.brush {
            Brush::Drag => slider(ui, "Depth", &mut editor.depth, Scale::curved(1..=*BRUSH_SIZES.end(), 1.0), voxels),
            _ => slider(ui, "Size", &mut editor.size, Scale::curved(BRUSH_SIZES, 1.0), voxels),
        });
        toggles(ui, &mut editor.symmetry, &["Mirror X", "Mirror Y", "Mirror Z"]);

        heading(ui, "Colour");
        if std::mem::replace(&mut self.last_swatch, editor.swatch) != editor.swatch {
            self.shows_swatches = editor.swatch.is_some();
        }
        if app.session.document.parts.is_some() {
            choose(ui, &mut self.shows_swatches, &[(false, "Any"), (true, "The file's palette")]);
            if self.shows_swatches {
                return swatches::show(ui, app, &mut self.color);
            }
        }
        let palette = app.session.document.scene.palette();
        if self.color.show(ui, &mut editor.color, editor.block.is_none()) {
            editor.block = None;
            editor.swatch = None;
        }

        let name = editor.block.map(|id| format!("Block: {}", name_of(Voxel::block(id), palette)));
        heading(ui, name.as_deref().unwrap_or("Blocks"));
        if palette.blocks().len() > MAX_UNSEARCHED || !self.search.is_empty() {
            ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").margin(5).desired_width(f32::INFINITY));
        }
        self.shelf.show(ui, &mut editor.block, palette, &self.search, app.session.document.parts.is_none());
        self.states.show(ui, &mut editor.block, palette);
        editor.swatch.take_if(|_| editor.block.is_some());
    }
}

impl Shelf {
    /// The nameless blocks of a file that has a palette are offered there.
    fn stock(&mut self, palette: &Palette, search: &str, offers_nameless: bool) {
        let key = Some((palette.revision(), search.trim().to_lowercase()));
        let Some((revision, search)) = key.as_ref().filter(|_| key != self.made_for) else { return };
        if self.made_for.as_ref().is_none_or(|(old, _)| old != revision) {
            self.atlas = palette.atlas().map(|atlas| atlas.decoded());
            self.tiles = HashMap::new();
        }
        let is_offered = |&id: &BlockId| {
            let (voxel, stable_id) = (Voxel::block(id), palette.stable_id(id).map_or("", |it| it.as_str()));
            let is_found = stable_id.contains(search) || name_of(voxel, palette).to_lowercase().contains(search);
            palette.is_defined(id)
                && voxel.is_visible(palette)
                && is_found
                && (offers_nameless || !stable_id.is_empty())
        };
        // One state stands for its block.
        let mut names = HashSet::new();
        let is_first = |&id: &BlockId| palette.stable_id(id).is_none_or(|state| names.insert(state.name()));
        self.blocks = palette.blocks().map(|(id, _)| id).filter(is_offered).filter(is_first).collect();
        self.made_for = key;
    }

    fn tile(&mut self, ui: &Ui, tile: u32) -> Option<egui::TextureId> {
        let load = || {
            let atlas = self.atlas.as_ref()?;
            let mip = (atlas.tile_size() / MAX_ICON_TEXELS).max(1).ilog2().min(atlas.mip_count() - 1);
            let size = [(atlas.tile_size() >> mip) as usize; 2];
            let image = ColorImage::from_rgba_unmultiplied(size, atlas.tile_bytes(tile, mip)?);
            Some(ui.load_texture("tile", image, egui::TextureOptions::NEAREST))
        };
        self.tiles.entry(tile).or_insert_with(load).as_ref().map(TextureHandle::id)
    }

    fn paint_cube(&mut self, ui: &Ui, rect: Rect, block: &Block) {
        let mut shape = egui::epaint::RectShape::filled(rect, ROUNDING, opaque(block.material.color));
        if let Some((texture, tile)) = block.texture.and_then(|it| Some((it, self.tile(ui, it.tiles[5])?))) {
            // Its average colour shows through any holes.
            ui.painter().rect_filled(rect, ROUNDING, shape.fill.gamma_multiply(0.35));
            shape.fill = opaque(texture.tint);
            shape = shape.with_texture(tile, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)));
        }
        ui.painter().add(shape);
    }

    /// The boxes round its elements as seen from the east, where stairs show their steps.
    fn paint_shape(&mut self, ui: &Ui, rect: Rect, block: &Block, shape: &BlockShape) {
        ui.painter().rect_filled(rect, ROUNDING, WELL);
        let shape = block.texture.map_or_else(|| shape.clone(), |texture| shape.textured(texture));
        for element in shape.elements().iter().filter(|element| !element.is_fluid) {
            let corner = |index: u8| {
                let is_high = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
                let point = element.cell_from_box().transform_point3(Vec3::select(is_high, element.to, element.from));
                rect.shrink(3.0).lerp_inside(vec2(1.0 - point.z, 1.0 - point.y).clamp(Vec2::ZERO, Vec2::splat(1.0)))
            };
            let outline = Rect::from_points(&[0, 1, 2, 3, 4, 5, 6, 7].map(corner));
            let outline = Rect::from_center_size(outline.center(), outline.size().max(Vec2::splat(1.5)));
            let east = element.faces[Face::PosX as usize];
            let face = east.or(element.faces.into_iter().flatten().next()).unwrap_or_default();
            let plain = face.color.unwrap_or(element.material.unwrap_or(block.material).color);
            let [left, top, right, bottom] = face.uv;
            match face.tile.and_then(|tile| self.tile(ui, tile)) {
                Some(tile) => {
                    let uv = Rect::from_min_max(pos2(left, top), pos2(right, bottom));
                    ui.painter().image(tile, outline, uv, opaque(face.color.unwrap_or([255; 3])))
                }
                None => ui.painter().rect_filled(outline, 0, opaque(plain)),
            };
        }
    }

    /// Only the blocks in sight cost anything, since a catalog may have thousands.
    fn show(
        &mut self,
        ui: &mut Ui,
        chosen: &mut Option<BlockId>,
        palette: &Palette,
        search: &str,
        offers_nameless: bool,
    ) {
        self.stock(palette, search, offers_nameless);
        let pitch = (ui.available_width() + GAP) / COLUMNS as f32;
        let rows = self.blocks.len().div_ceil(COLUMNS);
        let (whole_id, whole) = ui.allocate_space(vec2(ui.available_width(), pitch * rows as f32));
        let first_at = |y: f32| (((y - whole.top()) / pitch) as usize * COLUMNS).min(self.blocks.len());
        for index in first_at(ui.clip_rect().top())..first_at(ui.clip_rect().bottom() + pitch) {
            let id = self.blocks[index];
            let Some(block) = palette.block(id) else { continue };
            let corner = whole.min + vec2((index % COLUMNS) as f32, (index / COLUMNS) as f32) * pitch;
            let rect = Rect::from_min_size(corner, Vec2::splat(pitch - GAP));
            match &block.shape {
                Some(shape) => self.paint_shape(ui, rect, block, shape),
                None => self.paint_cube(ui, rect, block),
            }
            let swatch = ui.interact(rect, whole_id.with(index), Sense::CLICK);
            if swatch.clicked() {
                *chosen = Some(id);
            }
            let name = |id| palette.stable_id(id).map(StableBlockId::name);
            mark(ui, &swatch, chosen.is_some_and(|it| it == id || name(it).is_some() && name(it) == name(id)));
            swatch.on_hover_ui(|ui| {
                ui.label(name_of(Voxel::block(id), palette));
                name(id).map(|name| ui.weak(name));
            });
        }
    }
}
