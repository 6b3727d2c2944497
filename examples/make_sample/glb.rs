//! Just enough of a GLB writer for the sample.

use rastrum::glam::{Affine3A, Vec3};
use rastrum::image::DynamicImage;
use rastrum::image::codecs::png::{CompressionType, FilterType, PngEncoder};
use rastrum::scene::Primitive;
use serde_json::{Value, json};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const LINEAR: u32 = 9729;
const TRILINEAR: u32 = 9987;
const MIRROR: u32 = 33648;
const METRES_PER_UNIT: f32 = 0.01;

#[derive(Default)]
pub struct Glb {
    json: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub fn texture(&mut self, picture: &DynamicImage) -> usize {
        let mut png = vec![];
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Best, FilterType::Adaptive);
        picture.write_with_encoder(encoder).expect("PNG holds 8-bit pictures");
        let view = self.view(&png, json!({}));
        let image = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        self.add("textures", json!({"source": image, "sampler": 0}))
    }

    pub fn material(&mut self, material: Value) -> usize {
        self.add("materials", material)
    }

    /// Adds a named mesh from pieces, each with a rigid placement and a material.
    pub fn part(&mut self, name: &str, pieces: Vec<(Primitive, Affine3A, usize)>) {
        let primitives: Vec<_> =
            pieces.iter().map(|(shape, place, material)| self.primitive(shape, place, *material)).collect();
        let mesh = self.add("meshes", json!({"name": name, "primitives": primitives}));
        self.add("nodes", json!({"name": name, "mesh": mesh}));
    }

    pub fn finish(mut self) -> Vec<u8> {
        let nodes: Vec<_> = (0..self.json["nodes"].as_array().map_or(0, Vec::len)).collect();
        self.json["asset"] = json!({"version": "2.0", "generator": "rastrum's make_sample example"});
        self.json["scene"] = self.add("scenes", json!({"nodes": nodes})).into();
        self.add("samplers", json!({"magFilter": LINEAR, "minFilter": TRILINEAR, "wrapS": MIRROR, "wrapT": MIRROR}));
        self.add("buffers", json!({"byteLength": self.binary.len()}));
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    fn primitive(&mut self, shape: &Primitive, place: &Affine3A, material: usize) -> Value {
        let positions: Vec<_> =
            shape.positions.iter().map(|&at| place.transform_point3(at) * METRES_PER_UNIT).collect();
        let normals: Vec<_> = shape.normals.iter().map(|&normal| place.transform_vector3(normal)).collect();
        let indices: Vec<_> = shape.indices.iter().flatten().map(|&index| index as u16).collect();
        let position = self.accessor(&positions, "VEC3", FLOAT, VERTICES);
        self.json["accessors"][position]["min"] =
            json!(positions.iter().copied().fold(Vec3::MAX, Vec3::min).to_array());
        self.json["accessors"][position]["max"] =
            json!(positions.iter().copied().fold(Vec3::MIN, Vec3::max).to_array());
        let mut attributes = json!({"POSITION": position, "NORMAL": self.accessor(&normals, "VEC3", FLOAT, VERTICES)});
        if self.json["materials"][material]["pbrMetallicRoughness"].get("baseColorTexture").is_some() {
            attributes["TEXCOORD_0"] = self.accessor(&shape.uv_sets[0], "VEC2", FLOAT, VERTICES).into();
        }
        json!({"attributes": attributes, "indices": self.accessor(&indices, "SCALAR", UNSIGNED_SHORT, INDICES), "material": material})
    }

    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], shape: &str, component: u32, target: u32) -> usize {
        let view = self.view(bytemuck::cast_slice(values), json!({"target": target}));
        self.add(
            "accessors",
            json!({"bufferView": view, "type": shape, "componentType": component, "count": values.len()}),
        )
    }

    fn view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.binary.len().into(), bytes.len().into());
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// Appends to a top-level list, and returns the item's index.
    fn add(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        let index = items.len();
        items.push(item);
        self.json[list] = items.into();
        index
    }
}
