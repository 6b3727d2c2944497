//! Which versions and extensions can be drawn.

use super::schema::{Asset, Dictionaries, Header};
use crate::formats::reading::Context;

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    #[cfg(feature = "meshopt")]
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    #[cfg(feature = "draco")]
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    #[cfg(feature = "meshopt")]
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Beginnings of the names of extensions that leave the picture alone when they are optional: metadata, behaviour,
/// and alternatives to data that the file also holds.
const UNSEEN: &[&str] = &[
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_meshopt_",
    "EXT_structural_metadata",
    "EXT_texture_avif",
    "KHR_audio",
    "KHR_draco_",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_materials_variants",
    "KHR_meshopt_",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics",
    "KHR_texture_basisu",
    "KHR_xmp",
    "MSFT_audio",
    "MSFT_lod",
    "MSFT_packing",
    "MSFT_texture_dds",
    "OMI_",
];

pub fn other_version(version: &str) -> String {
    format!("this is glTF {version}, and only glTF 2 can be read; convert it or export it again")
}

/// Why JSON that does not parse as glTF 2 was never meant to, if that can be told.
pub fn explain(json: &str) -> Option<String> {
    let header: Header = serde_json::from_str(json).ok()?;
    // Files of 1.0 often give no version.
    let is_first_version =
        || header.asset.version().is_none() && serde_json::from_str(json).is_ok_and(Dictionaries::has_any);
    check(&header.asset, &header.extensions_required).err().or_else(|| is_first_version().then(|| other_version("1.0")))
}

/// Refuses a document that needs more than this reader knows.
pub fn check(asset: &Asset, required: &[String]) -> Result<(), String> {
    if let Some(version) = asset.version().filter(|version| version.split('.').next() != Some("2")) {
        return Err(other_version(&version));
    }
    if let Some(version) = asset.min_version.as_ref().filter(|version| *version != "2.0") {
        return Err(format!("it needs a reader of glTF {version}, and this one reads 2.0"));
    }
    match required.iter().find(|name| !SUPPORTED.contains(&name.as_str())).map(String::as_str) {
        None => Ok(()),
        Some(name @ "KHR_draco_mesh_compression") => Err(format!("it requires {name}; build with the `draco` feature")),
        Some(name @ ("EXT_meshopt_compression" | "KHR_meshopt_compression")) => {
            Err(format!("it requires {name}; build with the `meshopt` feature"))
        }
        Some(name) => {
            Err(format!("it requires {name}, which is not supported; export it again without that extension"))
        }
    }
}

pub fn warn_of_ignored(used: &[String], context: &mut Context) {
    for name in used {
        if !SUPPORTED.contains(&name.as_str()) && !UNSEEN.iter().any(|start| name.starts_with(start)) {
            context.warn(format_args!("extension {name} is ignored, so the model may look different"));
        }
    }
}
