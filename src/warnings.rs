//! What a reader or a writer dropped, guessed or capped. Each thing is said once, with its numbers.

use std::fmt::{self, Display};

/// A warning names this many things, and counts the rest.
const MAX_NAMES: usize = 40;

/// Warnings, in the order in which they first came up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warnings(Vec<Warning>);

#[derive(Clone, Debug, PartialEq)]
struct Warning {
    text: String,
    names: Vec<String>,
    /// The cases that are not among `names`.
    count: usize,
}

impl Warnings {
    /// Says `text`, unless it has been said.
    pub fn add(&mut self, text: impl Display) {
        self.entry(text);
    }

    /// Adds to the number that follows `text`. Nothing is said while that is zero.
    pub fn count(&mut self, text: impl Display, count: usize) {
        if count > 0 {
            self.entry(text).count += count;
        }
    }

    /// Adds to the list that follows `text`.
    pub fn name(&mut self, text: impl Display, name: impl Display) {
        match self.entry(text) {
            warning if warning.names.len() < MAX_NAMES => warning.names.push(name.to_string()),
            warning => warning.count += 1,
        }
    }

    /// Says all that `more` says. A text that both have is said once, with the names and numbers of both.
    pub fn extend(&mut self, more: Self) {
        for Warning { text, names, count } in more.0 {
            for name in names {
                self.name(&text, name);
            }
            self.entry(text).count += count;
        }
    }

    /// The warnings, each after the name of what it is about.
    pub fn about(&self, subject: impl Display) -> impl Iterator<Item = String> {
        self.0.iter().map(move |warning| format!("{subject}: {warning}"))
    }

    fn entry(&mut self, text: impl Display) -> &mut Warning {
        let text = text.to_string();
        let index = self.0.iter().position(|warning| warning.text == text).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(Warning { text, names: Vec::new(), count: 0 });
        }
        &mut self.0[index]
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { text, names, count } = self;
        match (names.len(), count) {
            (0, 0) => f.write_str(text),
            (0, _) => write!(f, "{text}: {count}"),
            (_, 0) => write!(f, "{text}: {}", names.join(", ")),
            _ => write!(f, "{text}: {}, and {count} more", names.join(", ")),
        }
    }
}

impl From<Warnings> for Vec<String> {
    fn from(warnings: Warnings) -> Self {
        warnings.0.iter().map(ToString::to_string).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extending_merges_equal_texts() {
        let mut all = Warnings::default();
        for file in ["a", "b"] {
            let mut more = Warnings::default();
            more.add("odd");
            more.name("left out", file);
            more.count("shrunk", 2);
            all.extend(more);
        }
        assert_eq!(Vec::<String>::from(all), ["odd", "left out: a, b", "shrunk: 4"]);
    }
}
