//! Materials, their extensions and their maps.

use rastrum::formats::{LoadOptions, NoFiles, WantedMaps, load_bytes};
use rastrum::glam::{Vec2, Vec3, Vec4};
use rastrum::image::ImageFormat;
use rastrum::scene::{AlphaMode, Material, Scene, TextureRef};
use rastrum::texture::{Filter, Sampler, Wrap};
use serde_json::{Value, json};

use crate::fixture::*;

const PAINT: [u8; 4] = [200, 90, 30, 102];

fn with_material(material: Value) -> Gltf {
    Gltf::textured(json!({"uri": data_uri(&picture(PAINT, ImageFormat::Png))}), material)
}

fn texel(scene: &Scene, map: Option<TextureRef>) -> [u8; 4] {
    scene.images[map.unwrap().image][(0, 0)].0
}

/// Uses every map.
pub fn elaborate() -> Gltf {
    let map = json!({"index": 0, "scale": 2, "strength": 0.5});
    with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": map, "metallicRoughnessTexture": map, "metallicFactor": 7, "roughnessFactor": 0.25},
        "normalTexture": map, "occlusionTexture": map, "emissiveTexture": map, "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK", "doubleSided": true,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_ior": {"ior": 1.25},
            "KHR_materials_specular":
                {"specularFactor": 0.1, "specularTexture": map, "specularColorFactor": [2, 2, 2], "specularColorTexture": map},
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 0.2, "clearcoatTexture": map, "clearcoatNormalTexture": map,
                "clearcoatRoughnessFactor": 0.3, "clearcoatRoughnessTexture": map,
            },
            "KHR_materials_sheen":
                {"sheenColorFactor": [0, 1, 0], "sheenColorTexture": map, "sheenRoughnessFactor": 0.4, "sheenRoughnessTexture": map},
            "KHR_materials_transmission": {"transmissionFactor": 0.6, "transmissionTexture": map},
            "KHR_materials_volume":
                {"thicknessFactor": 3, "thicknessTexture": map, "attenuationDistance": 5, "attenuationColor": [1, 0, 0]},
            "KHR_materials_dispersion": {"dispersion": 0.7},
            "KHR_materials_diffuse_transmission": {
                "diffuseTransmissionFactor": 0.8, "diffuseTransmissionTexture": map,
                "diffuseTransmissionColorFactor": [0, 0, 1], "diffuseTransmissionColorTexture": map,
            },
            "KHR_materials_iridescence": {
                "iridescenceFactor": 0.9, "iridescenceTexture": map, "iridescenceIor": 1.75,
                "iridescenceThicknessMaximum": 600, "iridescenceThicknessTexture": map,
            },
            "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": -1, "anisotropyTexture": map},
        },
    }))
}

#[test]
fn defaults_are_those_of_the_specification() {
    assert_eq!(Gltf::triangle().loaded_primitive().material, None);
    let plain = Material { metallic: 1.0, roughness: 1.0, double_sided: false, ..Material::default() };
    assert_eq!(with_material(json!({})).scene().materials, std::slice::from_ref(&plain));
    let unlit = with_material(json!({"extensions": {"KHR_materials_unlit": {}}}));
    assert_eq!(unlit.scene().materials, [Material { unlit: true, ..plain }]);
}

#[test]
fn every_factor_and_map_is_read_and_one_picture_is_decoded_once() {
    let scene = elaborate().scene();
    let mut expected = Material {
        metallic: 1.0,
        roughness: 0.25,
        normal_scale: 2.0,
        occlusion_strength: 0.5,
        emissive: Vec3::new(4.0, 2.0, 0.0),
        alpha_mode: AlphaMode::Mask(0.5),
        ior: 1.25,
        specular: 0.1,
        specular_color: Vec3::splat(2.0),
        clearcoat: 0.2,
        clearcoat_roughness: 0.3,
        clearcoat_normal_scale: 2.0,
        sheen_color: Vec3::Y,
        sheen_roughness: 0.4,
        transmission: 0.6,
        thickness: 3.0,
        attenuation_distance: 5.0,
        attenuation_color: Vec3::X,
        dispersion: 0.7,
        diffuse_transmission: 0.8,
        diffuse_transmission_color: Vec3::Z,
        iridescence: 0.9,
        iridescence_ior: 1.75,
        iridescence_thickness: [100.0, 600.0],
        anisotropy: 0.5,
        anisotropy_rotation_radians: -1.0,
        ..Material::default()
    };
    expected.maps_mut().for_each(|map| *map = Some(TextureRef::new(0)));
    assert_eq!((scene.materials, scene.images.len()), (vec![expected], 1));
}

#[test]
fn only_the_wanted_maps_and_tangents_are_made() {
    for (maps, count, tangents) in [(WantedMaps::None, 0, 0), (WantedMaps::BaseColor, 1, 0), (WantedMaps::All, 19, 3)] {
        let options = LoadOptions { maps, ..LoadOptions::default() };
        let scene = load_bytes(&elaborate().glb(), "a.glb", &NoFiles, &options).unwrap().scene;
        assert_eq!((scene.materials[0].maps().count(), scene.images.len()), (count, count.min(1)));
        assert_eq!(scene.meshes[0].primitives[0].tangents, vec![Vec4::new(1.0, 0.0, 0.0, 1.0); tangents]);
    }
}

#[test]
fn specular_glossiness_is_converted_with_its_texture() {
    let glossy = json!({
        "diffuseFactor": [1, 0, 0, 1], "specularFactor": [0.5, 0.5, 0.5], "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": 0},
    });
    let scene = with_material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}})).scene();
    let material = &scene.materials[0];
    assert_eq!((material.base_color, material.specular_color), (Vec4::new(1.0, 0.0, 0.0, 1.0), Vec3::splat(0.5)));
    assert_eq!((material.metallic, material.roughness, material.ior), (0.0, 1.0, 0.0));
    assert_eq!(texel(&scene, material.specular_color_map), PAINT);
    assert_eq!(texel(&scene, material.metallic_roughness_map)[1], 255 - 51);
}

#[test]
fn samplers_and_texture_transforms_are_read() {
    let transform =
        json!({"offset": [10, 20], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 0});
    let info = json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}});
    let sampler = json!({"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648});
    let gltf = with_material(json!({"occlusionTexture": info})).with("/samplers", json!([sampler]));
    let map = gltf.with("/textures/0/sampler", json!(0)).scene().materials[0].occlusion_map.unwrap();
    let (nearest, wrap) = (Filter::Nearest, [Wrap::Clamp, Wrap::Mirror]);
    assert_eq!(
        (map.uv_set, map.sampler),
        (0, Sampler { magnify: nearest, mip: Some(nearest), wrap, ..Sampler::TRILINEAR })
    );
    assert!(map.uv_transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
}

#[test]
fn pictures_are_told_apart_by_content() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Bmp] {
        let mut gltf = Gltf::painted("absent.png");
        let view = gltf.view(&picture(PAINT, format));
        let source = gltf.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        let scene = gltf.with("/textures/0/extensions", json!({"EXT_texture_webp": {"source": source}})).scene();
        let texel = texel(&scene, scene.materials[0].base_color_map);
        assert!((0..3).all(|channel| texel[channel].abs_diff(PAINT[channel]) <= 3), "{format:?} gave {texel:?}");
    }
}

#[test]
fn a_texture_that_fails_is_a_warning_and_does_not_glow() {
    let png = picture(PAINT, ImageFormat::Png);
    let mut huge = picture(PAINT, ImageFormat::Bmp);
    huge[18..22].copy_from_slice(&60_000u32.to_le_bytes());
    let cases = [
        (json!({"uri": "gone%20away.png"}), "texture gone away.png was not found"),
        (json!({"uri": data_uri(&png[..png.len() - 30])}), "texture images[0] cannot be decoded"),
        (json!({"uri": data_uri(b"not a picture at all")}), "is not a PNG, JPEG"),
        (json!({"uri": data_uri(b"version https://git-lfs.github.com/spec/v1")}), "Git LFS"),
        (json!({"uri": data_uri(&huge)}), "60000 pixels along a picture's side is past the limit"),
        (json!({}), "images[0] has no data"),
    ];
    for (image, words) in cases {
        let loaded = Gltf::textured(image, json!({"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]}))
            .load()
            .unwrap();
        assert_says(&loaded.warnings[0], words);
        let material = &loaded.scene.materials[0];
        assert_eq!((loaded.warnings.len(), material.emissive_map, material.emissive), (1, None, Vec3::ZERO));
    }
}
