//! How the properties of a block state change when the block is turned or mirrored.

use super::{Face, StableBlockId, Turn};

const AXES: [&str; 3] = ["x", "y", "z"];
const RAIL_SHAPES: [&str; 6] = ["north_south", "east_west", "south_east", "south_west", "north_west", "north_east"];
/// From where `rotation` is 0, in steps of 4.
const ROTATIONS: [Face; 4] = [Face::PosZ, Face::NegX, Face::NegZ, Face::PosX];

impl StableBlockId {
    /// The state of this block once it is turned or mirrored, by Minecraft's conventions, which catalogs share.
    ///
    /// | Property | Changes |
    /// |---|---|
    /// | `facing`, `vertical_direction`, `orientation` | As the directions that it names |
    /// | `axis` | As `x`, `y` or `z` |
    /// | `north`, `east`, `south`, `west`, `up`, `down` | Each value moves to the side that its own turns into |
    /// | `rotation` | As sixteenths of a circle, clockwise from south |
    /// | `shape` of a rail | As the directions that it names |
    /// | `shape` of stairs, `hinge`, `type`, `side_chain` | A mirror swaps `left` and `right` |
    /// | `half`, `type`, `face`, `attachment`, `hanging` | Upside down, `top` and `bottom` swap, and their likes |
    ///
    /// Whether the block has the resulting state is not checked: [`Palette::turned`](super::Palette::turned) does that.
    pub fn turned(&self, turn: Turn) -> Self {
        let sides: Vec<_> = self.properties().filter_map(|(key, _)| Face::named(key)).collect();
        let moves_all = |turn: &Turn| sides.iter().all(|&side| sides.contains(&turn.face(side)));
        // A wall has `up` and no `down`, so upside down only its other sides move.
        let side_turn = [turn, turn.then(Turn::mirror(Face::PosY))].into_iter().find(moves_all).unwrap_or_default();
        let turned = self.properties().map(|(key, value)| match Face::named(key) {
            Some(side) => (side_turn.face(side).name(), value.to_owned()),
            None => (key, turned_value(key, value, turn).unwrap_or_else(|| value.to_owned())),
        });
        let turned: Vec<_> = turned.collect();
        let properties = turned.iter().map(|(key, value)| (*key, value.as_str()));
        self.with_properties(properties).unwrap_or_else(|_| self.clone())
    }
}

/// `None` for a value that stays.
fn turned_value(key: &str, value: &str, turn: Turn) -> Option<String> {
    let direction = |name: &str| Face::named(name).map(|face| turn.face(face).name());
    let stays_level = turn.face(Face::PosY).axis() == 1;
    let is_upside_down = turn.face(Face::PosY) == Face::NegY;
    let swaps_hands = stays_level && (turn.matrix().determinant() < 0.0) != is_upside_down;
    let swapped = |a: &str, b: &str| match (value.strip_suffix(a), value.strip_suffix(b)) {
        (Some(start), _) => Some(format!("{start}{b}")),
        (_, Some(start)) => Some(format!("{start}{a}")),
        _ => None,
    };
    let other_hand = || swapped("left", "right").filter(|_| swaps_hands);
    let inverted = |a, b| swapped(a, b).filter(|_| is_upside_down);
    match key {
        "facing" => direction(value).map(str::to_owned),
        "axis" => {
            let axis = AXES.iter().position(|&name| name == value)?;
            Some(AXES[turn.face(Face::on_axis(axis, true)).axis()].to_owned())
        }
        _ if !stays_level => None,
        "vertical_direction" => direction(value).map(str::to_owned),
        "orientation" => {
            let (front, top) = value.split_once('_')?;
            Some(format!("{}_{}", direction(front)?, if top == "up" { top } else { direction(top)? }))
        }
        "rotation" => {
            let steps = value.parse::<i32>().ok().filter(|steps| (0..16).contains(steps))?;
            let south = 4 * ROTATIONS.iter().position(|&face| face == turn.face(Face::PosZ))? as i32;
            Some((south + if swaps_hands { -steps } else { steps }).rem_euclid(16).to_string())
        }
        "shape" => other_hand().or_else(|| match value.split_once('_')? {
            ("ascending", toward) => Some(format!("ascending_{}", direction(toward)?)),
            (one, other) => {
                let (one, other) = (direction(one)?, direction(other)?);
                RAIL_SHAPES.iter().find(|shape| shape.contains(one) && shape.contains(other)).map(|&it| it.to_owned())
            }
        }),
        "hinge" | "side_chain" => other_hand(),
        "type" => other_hand().or_else(|| inverted("top", "bottom")),
        "half" => inverted("top", "bottom").or_else(|| inverted("upper", "lower")),
        "face" | "attachment" => inverted("floor", "ceiling"),
        "hanging" => inverted("true", "false"),
        _ => None,
    }
}
