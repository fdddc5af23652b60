//! Whether a PNG declares its colours to be anything but sRGB.

/// The XYZ of sRGB's red, green and blue, adapted to D50 as ICC profiles store them.
const ICC_PRIMARIES: [(&[u8; 4], [f32; 3]); 3] =
    [(b"rXYZ", [0.436, 0.222, 0.014]), (b"gXYZ", [0.385, 0.717, 0.097]), (b"bXYZ", [0.143, 0.061, 0.714])];
/// The x and y of sRGB's white, red, green and blue.
const CHROMATICITIES: [f32; 8] = [0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06];
/// Editors round these numbers differently. The nearest other space in use, Display P3, is off by 0.04 and more.
const TOLERANCE: f32 = 0.015;
/// The exponents that pass for sRGB's curve: 2.2 approximates it, and its own formula has 2.4.
const GAMMAS: std::ops::RangeInclusive<f32> = 2.1..=2.45;

/// The chunk that declares another colour space, with what it says. The order is that in which PNG lets them override.
pub fn declared_other_than_srgb(info: &png::Info) -> Option<String> {
    if let Some(codes) = info.coding_independent_code_points {
        let (primaries, transfer) = (codes.color_primaries, codes.transfer_function);
        return ((primaries, transfer) != (1, 13))
            .then(|| format!("cICP with primaries {primaries} and transfer {transfer}"));
    }
    if let Some(profile) = &info.icc_profile {
        return (is_srgb(profile) != Some(true)).then(|| "an ICC profile in iCCP".into());
    }
    if info.srgb.is_some() {
        return None;
    }
    if let Some(gamma) = info.gama_chunk.map(|gamma| gamma.into_value())
        && !GAMMAS.contains(&gamma.recip())
    {
        return Some(format!("gAMA with a gamma of {:.2}", gamma.recip()));
    }
    let png::SourceChromaticities { white, red, green, blue } = info.chrm_chunk?;
    let declared = [white, red, green, blue].into_iter().flat_map(|(x, y)| [x.into_value(), y.into_value()]);
    (!are_close(declared, &CHROMATICITIES)).then(|| "cHRM with other primaries".into())
}

fn are_close(found: impl Iterator<Item = f32>, expected: &[f32]) -> bool {
    found.zip(expected).all(|(found, expected)| (found - expected).abs() <= TOLERANCE)
}

/// A profile's name proves nothing, so this compares its numbers. `None` means that it is not of the usual kind.
fn is_srgb(profile: &[u8]) -> Option<bool> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let fixed = |bytes: &[u8], at: usize| Some(word(bytes, at)?.cast_signed() as f32 / 65536.0);
    let tag = |name: &[u8; 4]| {
        let mut entries = profile.get(132..)?.chunks_exact(12).take(word(profile, 128)? as usize);
        profile.get(word(entries.find(|entry| entry.starts_with(name))?, 4)? as usize..)
    };
    let grey_curve = tag(b"kTRC");
    let curve = grey_curve.or_else(|| tag(b"gTRC"))?;
    let entry = |index: usize| Some(f32::from(u16::from_be_bytes(*curve.get(12 + 2 * index..)?.first_chunk()?)));
    let gamma = match (curve.first_chunk()?, word(curve, 8)? as usize) {
        (b"para", _) => fixed(curve, 12)?,
        (b"curv", 0) => 1.0,
        (b"curv", 1) => entry(0)? / 256.0,
        (b"curv", length) => (entry(length / 2)? / 65535.0).log((length / 2) as f32 / (length - 1) as f32),
        _ => return None,
    };
    let mut is_srgb = GAMMAS.contains(&gamma);
    for (name, expected) in ICC_PRIMARIES.iter().filter(|_| grey_curve.is_none()) {
        let xyz = tag(name)?;
        is_srgb &= are_close([fixed(xyz, 8)?, fixed(xyz, 12)?, fixed(xyz, 16)?].into_iter(), expected);
    }
    Some(is_srgb)
}
