//! Shapes and states as data.

use voxcast::blocks::{Block, BlockShape, BlockTexture, Element, ElementFace, StableBlockId, Turn};
use voxcast::glam::{Quat, Vec2, Vec3};
use voxcast::{Face, Material, Palette};

use crate::support::assert_mentions;

fn id(text: &str) -> StableBlockId {
    text.parse().unwrap()
}

fn right() -> Turn {
    Turn::clockwise(Face::PosY, 1)
}

#[test]
fn a_state_is_sorted_and_checked() {
    let stairs = id("mod:stairs[half=top,facing=north]");
    assert_eq!(stairs.as_str(), "mod:stairs[facing=north,half=top]");
    assert_eq!((stairs.name(), stairs.property("half"), stairs.property("axis")), ("mod:stairs", Some("top"), None));
    assert_eq!(id("mod:stairs[]"), id("mod:stairs"));
    let long = format!("a:b[c={}]", "d".repeat(2000));
    for (text, cause) in [
        ("a:b[c]", "key=value"),
        ("a:b[c=1", "key=value"),
        ("a:b[c=1,c=2]", "twice"),
        ("a:b[c=D]", "a-z"),
        (&long, "1024"),
    ] {
        assert_mentions(text.parse::<StableBlockId>().unwrap_err(), &[cause]);
    }
}

#[test]
fn states_turn_as_in_minecraft() {
    let (mirror, flip) = (Turn::mirror(Face::PosX), Turn::mirror(Face::PosY));
    for (before, turn, after) in [
        ("facing=north,half=top,shape=inner_left", right(), "facing=east,half=top,shape=inner_left"),
        ("facing=north,half=top,shape=inner_left", mirror, "facing=north,half=top,shape=inner_right"),
        ("facing=north,half=top,shape=inner_left", flip, "facing=north,half=bottom,shape=inner_left"),
        ("facing=east,hinge=left", mirror, "facing=west,hinge=right"),
        ("facing=south,type=left", mirror, "facing=south,type=right"),
        ("axis=x", right(), "axis=z"),
        ("axis=y", Turn::clockwise(Face::PosX, 1), "axis=z"),
        ("facing=north", Turn::clockwise(Face::PosX, 1), "facing=down"),
        ("rotation=13", right(), "rotation=1"),
        ("rotation=3", mirror, "rotation=13"),
        ("rotation=3", Turn::mirror(Face::PosZ), "rotation=5"),
        (
            "east=none,north=low,south=none,up=true,west=tall",
            right(),
            "east=low,north=tall,south=none,up=true,west=none",
        ),
        ("shape=north_east", right(), "shape=south_east"),
        ("shape=north_south", right(), "shape=east_west"),
        ("shape=ascending_east", mirror, "shape=ascending_west"),
        ("orientation=down_east", right(), "orientation=down_south"),
        ("age=3,shape=straight", mirror, "age=3,shape=straight"),
    ] {
        assert_eq!(id(&format!("a:b[{before}]")).turned(turn), id(&format!("a:b[{after}]")), "{before} by {turn:?}");
    }
}

#[test]
fn a_turned_face_keeps_its_picture_on_the_same_points() {
    let mut element = Element::new([0.125, 0.25, 0.0], [0.5, 1.0, 0.75]);
    element.faces[Face::PosY as usize].as_mut().unwrap().quarter_turns = 1;
    let element = element.rotated([0.5, 0.25, 0.5], Quat::from_rotation_z(0.4), false);
    let shape = BlockShape::new([element]).unwrap();
    let tip = Turn::clockwise(Face::PosX, 1);
    for turn in [right(), tip, tip.then(right()), Turn::mirror(Face::PosZ), tip.then(Turn::mirror(Face::PosX))] {
        let turned = shape.turned(turn).elements()[0];
        let [x, y, z] = [Face::PosX, Face::PosY, Face::PosZ].map(|face| turn.face(face).normal().as_vec3());
        let moved = |point: Vec3| 0.5 + x * (point.x - 0.5) + y * (point.y - 0.5) + z * (point.z - 0.5);
        let point = Vec3::new(0.2, 0.4, 0.7);
        let in_cell = moved(element.cell_from_box().transform_point3(point));
        assert!(turned.cell_from_box().transform_point3(moved(point)).abs_diff_eq(in_cell, 1e-5));
        for side in Face::ALL {
            let uv = turned.uv_at(turn.face(side), moved(point)).unwrap();
            assert!(uv.abs_diff_eq(element.uv_at(side, point).unwrap(), 1e-5), "{side:?} by {turn:?}");
        }
        assert_eq!(shape.turned(turn).turned(turn.inverse()), shape);
    }
    let locked = BlockShape::new([Element::new([0.0; 3], [1.0, 0.5, 0.25])]).unwrap().turned_with_uv_lock(right());
    assert_eq!(locked.elements(), [Element::new([0.75, 0.0, 0.0], [1.0, 0.5, 1.0])]);
}

#[test]
fn elements_are_cut_at_the_cell_and_inside_out_boxes_face_inward() {
    let mut tall = Element::new([0.0; 3], [1.0, 2.0, 1.0]);
    tall.faces = [Some(ElementFace::default()); 6];
    let cut = BlockShape::new([tall, Element::new([1.0; 3], [2.0; 3])]).unwrap();
    let [cut] = cut.elements() else { panic!("{cut:?}") };
    assert_eq!((cut.to, cut.uv_at(Face::PosZ, Vec3::ONE)), (Vec3::ONE, Some(Vec2::new(1.0, 0.5))));

    let hollow = BlockShape::new([Element::new([0.75, 0.25, 0.25], [0.25, 0.75, 0.75])]).unwrap();
    assert_eq!(hollow.elements().len(), 6);
    for plane in hollow.elements() {
        let side = Face::ALL[plane.faces.iter().position(Option::is_some).unwrap()];
        assert_eq!((0.5 - (plane.from + plane.to) / 2.0) * 4.0, side.normal().as_vec3());
    }
    assert_mentions(BlockShape::new([Element::new([f32::NAN; 3], [1.0; 3])]).unwrap_err(), &["element 1", "NaN"]);
    assert_mentions(BlockShape::new([tall; 600]).unwrap_err(), &["513", "512"]);
}

#[test]
fn filled_shares_are_volumes() {
    let water = BlockShape::slab().in_fluid(Material::glass([0, 90, 200]), 0.75, ElementFace::default());
    let shapes =
        [BlockShape::slab(), BlockShape::inner_stairs(), BlockShape::outer_stairs(), BlockShape::cross(), water];
    assert_eq!(shapes.map(|shape| shape.filled_share()), [0.5, 0.875, 0.625, 0.0, 0.75]);
}

#[test]
fn a_palette_makes_the_turned_states_that_it_lacks() {
    let mut palette = Palette::new();
    let mut block = Block::new("Stairs", Material::matte([9; 3])).with_shape(BlockShape::stairs());
    block.texture = Some(BlockTexture::new([0, 1, 2, 3, 4, 5]));
    let north = palette.define(&id("mod:stairs[facing=north]"), block);
    let east = palette.turned(north, right());
    assert_eq!(palette.id_of("mod:stairs[facing=east]"), Some(east));
    let step = palette.block(east).unwrap().shape.as_ref().unwrap().elements()[1];
    assert_eq!((step.from, step.faces[Face::PosX as usize].unwrap().tile), (Vec3::new(0.5, 0.5, 0.0), Some(2)));
    assert_eq!(palette.turned(east, right().inverse()), north);
    assert_eq!(palette.turned(north, Turn::clockwise(Face::PosX, 1)), north);
}
