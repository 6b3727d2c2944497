//! Materials and their extensions. Factors are held to the ranges that the specifications give.

use glam::{Vec3, Vec4};

use super::buffers::Buffers;
use super::schema::{self, MaterialExtensions, Slot, SpecularGlossiness};
use super::textures::Textures;
use crate::formats::reading::Context;
use crate::scene::{AlphaMode, Material};

pub fn read(source: &Buffers, context: &mut Context) -> Result<Vec<Material>, String> {
    let mut textures = Textures::new(source, context);
    super::convert_each("materials", &source.document.materials, |_, stored| {
        let mut material = core(stored, &mut textures)?;
        if let Some(extensions) = &stored.extensions {
            material = extended(material, extensions, &mut textures);
            if let Some(glossy) = &extensions.specular_glossiness {
                material = from_specular_glossiness(material, glossy, &mut textures);
            }
        }
        // As when a picture is missing: the factor alone, usually white, would light up the whole surface.
        if stored.emissive_texture.is_some() && material.emissive_map.is_none() {
            material.emissive = Vec3::ZERO;
        }
        Ok(material)
    })
}

/// A factor from 0 to 1 whose default is 1.
fn fraction(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn rgba(factor: Option<[f32; 4]>) -> Vec4 {
    factor.map_or(Vec4::ONE, |color| color.map(|channel| channel.clamp(0.0, 1.0)).into())
}

fn rgb(factor: Option<[f32; 3]>) -> Vec3 {
    factor.map_or(Vec3::ONE, |color| color.map(|channel| channel.clamp(0.0, 1.0)).into())
}

/// A colour that may be brighter than white.
fn radiance(color: Vec3) -> Vec3 {
    color.max(Vec3::ZERO).min(Vec3::MAX)
}

fn normal_scale(slot: &Slot) -> f32 {
    slot.as_ref().and_then(|info| info.scale).unwrap_or(1.0)
}

fn core(stored: &schema::Material, textures: &mut Textures) -> Result<Material, String> {
    let pbr = &stored.pbr_metallic_roughness;
    Ok(Material {
        name: stored.name.clone().unwrap_or_default(),
        base_color: rgba(pbr.base_color_factor),
        base_color_map: textures.map(&pbr.base_color_texture),
        metallic: fraction(pbr.metallic_factor),
        roughness: fraction(pbr.roughness_factor),
        metallic_roughness_map: textures.map(&pbr.metallic_roughness_texture),
        normal_map: textures.map(&stored.normal_texture),
        normal_scale: normal_scale(&stored.normal_texture),
        occlusion_map: textures.map(&stored.occlusion_texture),
        occlusion_strength: fraction(stored.occlusion_texture.as_ref().and_then(|info| info.strength)),
        emissive: radiance(stored.emissive_factor.into()),
        emissive_map: textures.map(&stored.emissive_texture),
        alpha_mode: match stored.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => AlphaMode::Opaque,
            "MASK" => AlphaMode::Mask(stored.alpha_cutoff.unwrap_or(0.5)),
            "BLEND" => AlphaMode::Blend,
            mode => return Err(format!("alpha mode {mode} is unknown")),
        },
        double_sided: stored.double_sided,
        ..Material::default()
    })
}

fn extended(core: Material, extensions: &MaterialExtensions, textures: &mut Textures) -> Material {
    let MaterialExtensions { unlit, emissive, ior, specular, clearcoat, sheen, transmission, .. } = extensions;
    let MaterialExtensions { volume, dispersion, diffuse_transmission: diffuse, iridescence: film, anisotropy, .. } =
        extensions;
    let nanometres = |given: Option<f32>, end: usize| given.unwrap_or(core.iridescence_thickness[end]).clamp(0.0, 1e5);
    Material {
        unlit: unlit.is_some(),
        emissive: radiance(core.emissive * emissive.emissive_strength.unwrap_or(1.0)),
        ior: ior.ior.map_or(core.ior, |ior| if ior == 0.0 { 0.0 } else { ior.clamp(1.0, 1e6) }),
        specular: fraction(specular.specular_factor),
        specular_map: textures.map(&specular.specular_texture),
        specular_color: radiance(specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from)),
        specular_color_map: textures.map(&specular.specular_color_texture),
        clearcoat: clearcoat.clearcoat_factor.clamp(0.0, 1.0),
        clearcoat_map: textures.map(&clearcoat.clearcoat_texture),
        clearcoat_roughness: clearcoat.clearcoat_roughness_factor.clamp(0.0, 1.0),
        clearcoat_roughness_map: textures.map(&clearcoat.clearcoat_roughness_texture),
        clearcoat_normal_map: textures.map(&clearcoat.clearcoat_normal_texture),
        clearcoat_normal_scale: normal_scale(&clearcoat.clearcoat_normal_texture),
        sheen_color: radiance(sheen.sheen_color_factor.into()).min(Vec3::ONE),
        sheen_color_map: textures.map(&sheen.sheen_color_texture),
        sheen_roughness: sheen.sheen_roughness_factor.clamp(0.0, 1.0),
        sheen_roughness_map: textures.map(&sheen.sheen_roughness_texture),
        transmission: transmission.transmission_factor.clamp(0.0, 1.0),
        transmission_map: textures.map(&transmission.transmission_texture),
        thickness: volume.thickness_factor.clamp(0.0, f32::MAX),
        thickness_map: textures.map(&volume.thickness_texture),
        attenuation_color: rgb(volume.attenuation_color),
        attenuation_distance: volume.attenuation_distance.filter(|&distance| distance > 0.0).unwrap_or(f32::INFINITY),
        dispersion: dispersion.dispersion.clamp(0.0, 1e3),
        diffuse_transmission: diffuse.diffuse_transmission_factor.clamp(0.0, 1.0),
        diffuse_transmission_map: textures.map(&diffuse.diffuse_transmission_texture),
        diffuse_transmission_color: rgb(diffuse.diffuse_transmission_color_factor),
        diffuse_transmission_color_map: textures.map(&diffuse.diffuse_transmission_color_texture),
        iridescence: film.iridescence_factor.clamp(0.0, 1.0),
        iridescence_map: textures.map(&film.iridescence_texture),
        iridescence_ior: film.iridescence_ior.unwrap_or(core.iridescence_ior).clamp(1.0, 1e3),
        iridescence_thickness: [
            nanometres(film.iridescence_thickness_minimum, 0),
            nanometres(film.iridescence_thickness_maximum, 1),
        ],
        iridescence_thickness_map: textures.map(&film.iridescence_thickness_texture),
        anisotropy: anisotropy.anisotropy_strength.clamp(0.0, 1.0),
        anisotropy_rotation_radians: anisotropy.anisotropy_rotation.clamp(-1e4, 1e4),
        anisotropy_map: textures.map(&anisotropy.anisotropy_texture),
        ..core
    }
}

/// A dielectric of infinite index reflects exactly its specular colour, so the conversion loses nothing.
fn from_specular_glossiness(core: Material, glossy: &SpecularGlossiness, textures: &mut Textures) -> Material {
    let glossiness = fraction(glossy.glossiness_factor);
    let map = textures.map(&glossy.specular_glossiness_texture);
    Material {
        base_color: rgba(glossy.diffuse_factor),
        base_color_map: textures.map(&glossy.diffuse_texture),
        metallic: 0.0,
        roughness: if map.is_some() { 1.0 } else { 1.0 - glossiness },
        metallic_roughness_map: map.map(|map| textures.roughness_from_glossiness(map, glossiness)),
        ior: 0.0,
        specular: 1.0,
        specular_map: None,
        specular_color: rgb(glossy.specular_factor),
        specular_color_map: map,
        ..core
    }
}
