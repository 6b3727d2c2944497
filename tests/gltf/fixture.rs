//! Writes small glTF files.

use std::io::Cursor;

use base64::prelude::*;
use rastrum::formats::{LoadError, LoadOptions, Loaded, NoFiles, load_bytes};
use rastrum::glam::{DVec3, Vec3};
use rastrum::image::{DynamicImage, ImageFormat, RgbaImage};
use rastrum::scene::{Pose, Primitive, Scene};
use serde_json::{Value, json};

pub const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];
pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node with one primitive of these positions, which are accessor 0.
    pub fn with_positions(positions: &[Vec3]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}],
        });
        let mut gltf = Self { json, binary: vec![] };
        gltf.attribute("POSITION", "VEC3", FLOAT, positions);
        gltf
    }

    pub fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    /// A triangle with UVs and a material, whose texture 0 is `image`.
    pub fn textured(image: Value, material: Value) -> Self {
        let mut gltf = Self::triangle();
        gltf.attribute("TEXCOORD_0", "VEC2", FLOAT, &[[0f32, 1.0], [1.0, 1.0], [0.0, 0.0]]);
        let source = gltf.add("images", image);
        gltf.add("textures", json!({"source": source}));
        gltf.primitive()["material"] = gltf.add("materials", material).into();
        gltf
    }

    pub fn painted(uri: &str) -> Self {
        Self::textured(json!({"uri": uri}), json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn add(&mut self, array: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(array).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: bytemuck::Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data)});
        self.binary.extend(bytemuck::cast_slice(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, shape: &str, component: u32, elements: &[T]) -> usize {
        let view = self.view(elements);
        self.add(
            "accessors",
            json!({"bufferView": view, "type": shape, "componentType": component, "count": elements.len()}),
        )
    }

    pub fn attribute<T: bytemuck::Pod>(&mut self, name: &str, shape: &str, component: u32, elements: &[T]) -> usize {
        let accessor = self.accessor(shape, component, elements);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    pub fn indices(&mut self, indices: &[u16]) {
        self.primitive()["indices"] = self.accessor("SCALAR", UNSIGNED_SHORT, indices).into();
    }

    /// Adds an animation of one channel.
    pub fn animate(&mut self, node: usize, path: &str, interpolation: &str, times: &[f32], output: usize) {
        let input = self.accessor("SCALAR", FLOAT, times);
        let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
        self.add(
            "animations",
            json!({"samplers": samplers, "channels": [{"sampler": 0, "target": {"node": node, "path": path}}]}),
        );
    }

    /// JSON text whose buffer is at `uri`.
    pub fn text_with_buffer(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"uri": uri, "byteLength": self.binary.len()}]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn text(&self) -> String {
        self.text_with_buffer(&data_uri(&self.binary))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}, {"byteLength": 1 << 16}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let (total, binary) = (28 + text.len() + self.binary.len(), &self.binary);
        [&b"glTF"[..], &word(2), &word(total), &word(text.len()), b"JSON", &text, &word(binary.len()), b"BIN\0", binary]
            .concat()
    }

    pub fn load(&self) -> Result<Loaded, LoadError> {
        load(&self.glb(), "a.glb")
    }

    /// The scene of a file that gives no warning.
    pub fn scene(&self) -> Scene {
        let loaded = self.load().unwrap();
        assert_eq!(loaded.warnings, []);
        loaded.scene
    }

    pub fn loaded_primitive(&self) -> Primitive {
        self.scene().meshes.remove(0).primitives.remove(0)
    }

    /// Sets the value at a JSON pointer, whose last step may be a new key.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(parent).unwrap()[key] = value;
        self
    }
}

pub fn load(bytes: &[u8], name: &str) -> Result<Loaded, LoadError> {
    load_bytes(bytes, name, &NoFiles, &LoadOptions::default())
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A picture of one colour.
pub fn picture(color: [u8; 4], format: ImageFormat) -> Vec<u8> {
    let image = DynamicImage::from(RgbaImage::from_pixel(2, 2, color.into()));
    let image = if format == ImageFormat::Jpeg { image.into_rgb8().into() } else { image };
    let mut bytes = Cursor::new(vec![]);
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The position at each corner of each point, line or triangle.
pub fn corners(primitive: &Primitive) -> Vec<Vec3> {
    match &primitive.indices {
        Some(indices) => indices.iter().map(|&index| primitive.positions[index as usize]).collect(),
        None => primitive.positions.clone(),
    }
}

/// Every placed corner, in the world.
pub fn world_corners(scene: &Scene, pose: &Pose) -> Vec<DVec3> {
    let mut points = vec![];
    for placement in &pose.placements {
        let local = placement.geometry(scene).primitives.iter().flat_map(corners);
        points.extend(local.map(|corner| placement.world_from_local.transform_point3(corner.as_dvec3())));
    }
    points
}

#[track_caller]
pub fn assert_near(got: &[DVec3], want: &[[f64; 3]]) {
    let close = got.len() == want.len() && got.iter().zip(want).all(|(a, &b)| a.abs_diff_eq(b.into(), 1e-5));
    assert!(close, "{got:?} is not {want:?}");
}

#[track_caller]
pub fn assert_says(message: &dyn std::fmt::Display, words: &str) {
    assert!(message.to_string().contains(words), "`{message}` does not say `{words}`");
}
