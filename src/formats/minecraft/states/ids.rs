//! The numbers that stood for blocks up to 1.12, from `ids.txt`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::State;
use super::versions::{Dialect, RELEASE_1_13};

/// An id of twelve bits, and under it a data value of four.
pub(in crate::formats::minecraft) type Number = u16;

/// The data value's mark of the upper half of a door or a plant.
const UPPER_HALF: Number = 8;

static STATES: LazyLock<BTreeMap<Number, State>> = LazyLock::new(|| {
    let (mut name, dialect) = (String::new(), Dialect::of(Some(RELEASE_1_13), [].into_iter()));
    let parse = |line: &str| {
        let (number, text) = line.split_once(' ')?;
        let (id, data) = number.split_once(':')?;
        let number = id.parse::<Number>().ok()? << 4 | data.parse::<Number>().ok()?;
        let mut state = State::parse(text);
        if !state.name.is_empty() {
            name.clone_from(&state.name);
        }
        state.name = if matches!(name.as_str(), "sign" | "wall_sign") { format!("oak_{name}") } else { name.clone() };
        Some((number, dialect.read(state)))
    };
    include_str!("ids.txt").lines().filter_map(parse).collect()
});

impl State {
    /// A data value that means nothing gives the nearest that does. A mod's id gives `legacy:id_N`.
    pub fn from_number(number: Number) -> Self {
        let first = number & !15;
        let exact = STATES.get(&number).or_else(|| STATES.get(&(first | number & UPPER_HALF)));
        let known = exact.or_else(|| STATES.range(first..=first | 15).next().map(|(_, state)| state));
        known.cloned().unwrap_or_else(|| Self::parse(&format!("legacy:id_{}", number >> 4)))
    }
}
