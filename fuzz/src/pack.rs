//! A whole resource pack as one input, so that the fuzzer can change its files without having to keep a zip valid.

const SEPARATOR: u8 = 0x1e;
/// The picture is last, as it may hold the separator.
const PATHS: [&str; 7] = [
    "pack.mcmeta",
    "assets/minecraft/blockstates/furnace.json",
    "assets/minecraft/blockstates/oak_fence.json",
    "assets/minecraft/models/block/a.json",
    "o/assets/minecraft/models/block/b.json",
    "assets/minecraft/textures/block/t.png.mcmeta",
    "assets/minecraft/textures/block/t.png",
];

/// The states that the blockstate files are for.
pub const STATES: [&str; 3] = ["furnace[lit=true]", "furnace[facing=east]", "oak_fence[north=true,waterlogged=true]"];

pub fn files(input: &[u8]) -> Vec<(String, Vec<u8>)> {
    let contents = input.splitn(PATHS.len(), |&byte| byte == SEPARATOR);
    PATHS.iter().zip(contents).map(|(&path, content)| (path.into(), content.into())).collect()
}

pub fn seed(png: &[u8]) -> Vec<u8> {
    let texts = [
        r#"{"pack":{"pack_format":20},"overlays":{"entries":[{"directory":"o","formats":[1,30]}]}}"#,
        r#"{"variants":{"lit=true":{"model":"block/a","x":90,"uvlock":true},"":[{"model":"b","y":270,"weight":2}]}}"#,
        r#"{"multipart":[{"apply":{"model":"a"}},{"when":{"OR":[{"north":"true|x"}]},"apply":{"model":"b","z":90}}]}"#,
        r##"{"parent":"block/b","textures":{"u":{"sprite":"block/t"}},"elements":[{"from":[0,0,0],"to":[16,9,16],
        "rotation":{"origin":[8,8,8],"axis":"y","angle":22.5,"rescale":true},"light_emission":3,
        "faces":{"up":{"texture":"#t","uv":[0,0,8,16],"rotation":90,"tintindex":0},"east":{"texture":"u"}}}]}"##,
        r##"{"textures":{"t":"#u","u":"block/t"},"elements":[{"from":[0,0,0],"to":[16,16,16],"faces":{"up":{"texture":"t"},
        "down":{"texture":"t"},"east":{"texture":"t"},"west":{"texture":"t"},"north":{"texture":"t"},"south":{}}}]}"##,
        r#"{"animation":{"width":8,"height":8}}"#,
    ];
    [texts.map(str::as_bytes).join(&SEPARATOR), png.into()].join(&SEPARATOR)
}
