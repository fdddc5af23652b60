//! Reads the linked shaders through naga, so that tests can hold them against their twins in Rust.

use std::fmt::Debug;
use std::sync::LazyLock;

use encase::private::{ShaderType, StructMetadata};
use naga::{Expression, Literal, Module, ScalarKind, StructMember, TypeInner};

pub(crate) struct Linked {
    pub name: String,
    pub source: String,
    pub module: Module,
}

/// Every shader of `shaders/passes`.
pub(crate) static LINKED: LazyLock<Vec<Linked>> = LazyLock::new(|| {
    let link = |file: std::io::Result<std::fs::DirEntry>| {
        let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let source = std::fs::read_to_string(format!("{}/{name}.wgsl", env!("OUT_DIR"))).unwrap();
        Linked { module: parse(&source), name, source }
    };
    std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/passes")).unwrap().map(link).collect()
});

pub(crate) fn parse(source: &str) -> Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// Checks a constant that some shader uses.
#[track_caller]
pub(crate) fn assert_constant(name: &str, value: impl Into<f64>) {
    let find = |Linked { module, .. }: &Linked| {
        let (_, constant) = module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name))?;
        match module.global_expressions[constant.init] {
            Expression::Literal(Literal::U32(number)) => Some(f64::from(number)),
            Expression::Literal(Literal::F32(number)) => Some(f64::from(number)),
            _ => None,
        }
    };
    assert_eq!(LINKED.iter().find_map(find), Some(value.into()), "{name}");
}

fn struct_in<'a>(module: &'a Module, name: &str) -> Option<(&'a Module, &'a [StructMember], u32)> {
    match &module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name))?.1.inner {
        TypeInner::Struct { members, span } => Some((module, members, *span)),
        _ => None,
    }
}

/// The module that has a struct, the struct's members, and its size.
pub(crate) fn struct_named(name: &str) -> (&'static Module, &'static [StructMember], u32) {
    let found = LINKED.iter().find_map(|shader| struct_in(&shader.module, name));
    found.unwrap_or_else(|| panic!("no shader has a struct {name}"))
}

/// Checks a struct's size, and the name, offset and kind of number of each field. Rust's side of those comes from
/// how `example` prints.
#[track_caller]
pub(crate) fn assert_layout<T, const N: usize>(name: &str, example: &T)
where
    T: ShaderType<ExtraMetadata = StructMetadata<N>> + Debug,
{
    assert_layout_in(struct_named(name).0, name, example);
}

/// Like [`assert_layout`], for a shader that is not one of the passes.
#[track_caller]
pub(crate) fn assert_layout_in<T, const N: usize>(module: &Module, name: &str, example: &T)
where
    T: ShaderType<ExtraMetadata = StructMetadata<N>> + Debug,
{
    let (_, members, size) = struct_in(module, name).expect(name);
    let kind = |member: &StructMember| module.types[member.ty].inner.scalar_kind();
    let in_wgsl: Vec<_> =
        members.iter().map(|member| (member.name.as_deref().unwrap(), u64::from(member.offset))).collect();

    let printed = format!("{example:#?}");
    let is_field = |line: &&str| line.starts_with(|first: char| first.is_ascii_lowercase());
    let lines = printed.lines().filter_map(|line| line.strip_prefix("    ")).filter(is_field);
    let (names, values): (Vec<_>, Vec<_>) = lines.filter_map(|line| line.split_once(": ")).unzip();
    let in_rust: Vec<_> = names.iter().enumerate().map(|(index, &name)| (name, T::METADATA.offset(index))).collect();
    assert_eq!(in_rust, in_wgsl, "{name}");
    assert_eq!(T::min_size().get(), u64::from(size), "{name}");
    for (member, value) in members.iter().zip(values).filter(|(member, _)| kind(member).is_some()) {
        let is_float = value.contains(['.', 'e']) && !value.contains("Vec")
            || value.starts_with("Vec")
            || value.starts_with("Mat");
        assert_eq!(is_float, kind(member) == Some(ScalarKind::Float), "{name}: {:?} is {value}", member.name);
    }
}

/// The overrides that a pipeline may set. The others are worked out from them.
pub fn switches_of(module: &naga::Module) -> impl Iterator<Item = &naga::Override> {
    let overrides = module.overrides.iter().map(|(_, it)| it);
    overrides.filter(|it| module.types[it.ty].inner.scalar() == Some(naga::Scalar::BOOL))
}
