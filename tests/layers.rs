//! Imports run downward only.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the bottom up. A single file that is not listed is a utility, below them all.
const LIBRARY: &[&str] =
    &["blocks", "world", "mesh", "formats", "stream", "terrain", "minecraft", "gpu", "render", "open", "bench", "bevy"];
const VIEWER: &[&str] =
    &["session", "app", "panels", "display", "surface", "restarts", "timings", "desktop", "page", "tests"];

/// Public paths of items that live in a higher layer: the old layer, the item, and the layer that holds it.
const MOVED: &[[&str; 3]] = &[["formats", "load", "open"], ["formats", "read", "open"]];

type ItemPath = Vec<String>;

fn path_of(text: &str) -> ItemPath {
    text.split("::").filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// The paths that the start of `tokens` spells, such as `a::b` and `a::c` for `a::{b, c}`.
fn expand(tokens: &[TokenTree]) -> Vec<ItemPath> {
    match tokens {
        [TokenTree::Ident(name), first, second, rest @ ..] if is_punct(first, ':') && is_punct(second, ':') => {
            expand(rest).into_iter().map(|tail| [vec![name.to_string()], tail].concat()).collect()
        }
        [TokenTree::Ident(name), ..] => vec![vec![name.to_string()]],
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            inner.split(|token| is_punct(token, ',')).filter(|tree| !tree.is_empty()).flat_map(expand).collect()
        }
        _ => vec![Vec::new()],
    }
}

fn resolve(module: &[String], path: ItemPath) -> ItemPath {
    let mut resolved = module.to_vec();
    for name in path {
        match name.as_str() {
            "crate" => resolved.clear(),
            "super" => _ = resolved.pop(),
            "self" => {}
            _ => resolved.push(name),
        }
    }
    resolved
}

/// Every path in a module's code that starts with `crate` or `super`, from the crate's root.
fn mentions(module: &[String], code: TokenStream) -> Vec<ItemPath> {
    let tokens: Vec<_> = code.into_iter().collect();
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match (&tokens[..index], token) {
            // A visibility, such as `pub(super)`.
            ([.., TokenTree::Ident(word)], TokenTree::Group(_)) if word == "pub" => {}
            ([.., TokenTree::Ident(word), TokenTree::Ident(name)], TokenTree::Group(body)) if word == "mod" => {
                found.extend(mentions(&[module, &[name.to_string()]].concat(), body.stream()));
            }
            (_, TokenTree::Group(group)) => found.extend(mentions(module, group.stream())),
            ([.., first, second], _) if is_punct(first, ':') && is_punct(second, ':') => {}
            (_, TokenTree::Ident(word)) if word == "crate" || word == "super" => {
                found.extend(expand(&tokens[index..]).into_iter().map(|path| resolve(module, path)));
            }
            _ => {}
        }
    }
    found
}

/// The modules just below `root`, in their order.
struct Layers {
    root: ItemPath,
    order: &'static [&'static str],
    /// For each name that the root imports or re-exports, the module that it comes from.
    origins: HashMap<String, String>,
}

impl Layers {
    fn new(root: &str, order: &'static [&'static str], root_code: &str) -> Self {
        let tokens: Vec<_> = root_code.parse::<TokenStream>().unwrap().into_iter().collect();
        let is_use = |&index: &usize| matches!(&tokens[index], TokenTree::Ident(word) if word == "use");
        let paths = (0..tokens.len()).filter(is_use).flat_map(|index| expand(&tokens[index + 1..]));
        let origin = |path: ItemPath| Some((path.last()?.clone(), resolve(&[], path).first()?.clone()));
        Self { root: path_of(root), order, origins: paths.filter_map(origin).collect() }
    }

    fn height(&self, path: &[String]) -> usize {
        let layer = match path.strip_prefix(&self.root[..]) {
            None => return 0,
            // A glob or an alias of the root reaches everything.
            Some([]) => return usize::MAX,
            Some([layer, rest @ ..]) => match MOVED.iter().find(|[old, item, _]| layer == old && rest == [*item]) {
                Some([.., new]) => new,
                None => self.origins.get(layer).unwrap_or(layer).as_str(),
            },
        };
        self.order.iter().position(|&name| name == layer).map_or(0, |index| index + 1)
    }

    fn upward_imports(&self, module: &[String], code: &str) -> Vec<String> {
        let keeps_public_path = |path: &ItemPath| {
            MOVED.iter().any(|[old, item, new]| module == [*old] && path[0] == *new && path[path.len() - 1] == *item)
        };
        let own_height = self.height(&module[..=self.root.len()]);
        let paths = mentions(module, code.parse().unwrap()).into_iter();
        let upward = paths.filter(|path| self.height(path) > own_height);
        upward.filter(|path| path.is_empty() || !keeps_public_path(path)).map(|path| path.join("::")).collect()
    }

    /// Checks the files below `folder`, which is that of `module`, and returns how many there are.
    fn check(&self, folder: &Path, module: &[String]) -> usize {
        let mut count = 0;
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let inner = if stem == "mod" { module.to_vec() } else { [module, &[stem.to_owned()]].concat() };
            if module == self.root && ["lib", "mod", "bin"].contains(&stem) {
                continue;
            }
            if path.is_dir() {
                let is_utility = path.with_extension("rs").exists();
                assert!(module != self.root || is_utility || self.order.contains(&stem), "{stem} is in no layer");
                count += self.check(&path, &inner);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let upward = self.upward_imports(&inner, &read(&path));
                assert!(upward.is_empty(), "{} imports from above: {upward:?}", path.display());
                count += 1;
            }
        }
        count
    }
}

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path)
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn library() -> Layers {
    Layers::new("", LIBRARY, &read(&source("lib.rs")))
}

#[test]
fn the_library_imports_downward() {
    assert!(library().check(&source(""), &[]) > 100);
}

#[test]
fn the_viewer_imports_downward() {
    let layers = Layers::new("viewer", VIEWER, &read(&source("bin/voxcast/viewer/mod.rs")));
    assert!(layers.check(&source("bin/voxcast/viewer"), &layers.root) > 30);
}

#[test]
fn every_way_of_importing_upward_is_found() {
    let layers = library();
    let found = |code| layers.upward_imports(&path_of("formats::vxc"), code);
    for (code, upward) in [
        ("fn read() { crate::terrain::surround_edits(); }", "terrain::surround_edits"),
        ("use crate::{world::{Grid, Scene}, stream::{self}};", "stream"),
        ("use crate::{Grid, Headless as Still};", "Headless"),
        ("use super::super::gpu::*;", "gpu"),
        ("use super::{super::render::View, Format};", "render::View"),
        ("mod tests { fn f(view: super::super::super::View) {} }", "View"),
        ("fn f() { assert!(super::read(&[]).is_err()) }", "formats::read"),
        ("pub use crate::open::finite::load;", "open::finite::load"),
        ("use crate::*;", ""),
    ] {
        assert_eq!(found(code), [upward], "{code}");
    }
    let downward = "/// [`crate::View`]
        pub(crate) use {crate::{Grid, wgpu, blocks::Block}, super::load::Progress};
        mod tests { use super::super::*; const NAME: &str = \"crate::render\"; }";
    assert_eq!(found(downward), [""; 0]);
}
