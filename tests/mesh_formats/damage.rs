//! Seeded mutations: a damaged file loads as a sound scene or is refused, and no reader panics.

use crate::fixtures::{Shape, model_xml, zipped};
use crate::support::*;

const ROUNDS: usize = 1500;
const TOKENS: [&str; 16] = [
    "-1",
    "0",
    "4294967295",
    "1e39",
    "nan",
    "99999999999999999999",
    "\n",
    " ",
    "/",
    "\\\n",
    "\"",
    "<",
    "<!--",
    "#",
    "list",
    "\0",
];

fn mutate(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..4));
        let replacement = match random.u8(..8) {
            0 => return bytes[..start].into(),
            1 => vec![],
            2 | 3 => (start..end).map(|_| random.u8(..)).collect(),
            4 => original[random.usize(..original.len())..].iter().copied().take(random.usize(..40)).collect(),
            _ => TOKENS[random.usize(..TOKENS.len())].into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Mutates `original`, and loads what `load` makes of it.
fn check(original: &[u8], load: impl Fn(&[u8]) -> Result<rastrum::formats::Loaded, rastrum::formats::LoadError>) {
    quiet(load(original));
    let mut random = fastrand::Rng::with_seed(original.len() as u64);
    for _ in 0..ROUNDS {
        let bytes = mutate(original, &mut random);
        let shown = || bytes.escape_ascii().to_string();
        match load(&bytes) {
            // Loading turns a panic into this message.
            Err(error) => assert!(!error.to_string().contains("gave up"), "{error} for {}", shown()),
            Ok(loaded) => {
                for primitive in loaded.scene.meshes.iter().flat_map(|mesh| &mesh.primitives) {
                    assert!(primitive.positions.iter().all(|position| position.is_finite()), "{}", shown());
                    assert!(primitive.normals.iter().all(|normal| normal.is_normalized()), "{}", shown());
                    assert!(primitive.colors.iter().all(|color| color.is_finite()), "{}", shown());
                }
            }
        }
    }
}

#[test]
fn plain_meshes() {
    Shape::terrain(2).files().for_each(|(name, bytes)| check(&bytes, |bytes| try_load(name, bytes, &[])));
}

#[test]
fn obj_and_mtl() {
    let obj =
        b"mtllib a.mtl\nv 0 0 0 1 0 0\nv 2 0 0\nv 1 1 0\nv 2 2 1\nv 0 2 0\nvt 0 1\nvn 0 0 1\no a\nusemtl a\ns 1\n\
        f 1/1/1 2/1 3//1 4 5\ns off\nusemtl b\nf -1 -2 -3 -4\no b\nl 1 2 3\np 4\n";
    let mtl = b"newmtl a\nKd 1 0.5 0\nd 0.5\nmap_Kd -s 2 2 -clamp on a.png\nmap_d -imfchan r a.png\nnewmtl b\nNs 9\n\
        Ke 2 1 0\nbump -bm 2 a.png\nmap_Pr a.png\n";
    let picture = png(&[[1, 2, 3, 4]; 2]);
    check(obj, |obj| try_load("a.obj", obj, &[("a.mtl", mtl), ("a.png", &picture)]));
    check(mtl, |mtl| try_load("a.obj", obj, &[("a.mtl", mtl), ("a.png", &picture)]));
}

#[test]
fn ply_with_every_element() {
    let ply = b"ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
        element tristrips 1\nproperty list int int vertex_indices\nelement face 2\nproperty list uchar int vertex_indices\n\
        property list uchar float texcoord\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
        property int texnumber\nelement edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n\
        0 0 0\n1 0 0\n1 1 0\n0 1 1\n5 0 1 3 2 -1\n3 0 1 2 6 0 0 1 0 1 1 9 9 9 0\n4 0 1 2 3 0 200 0 0 1\n0 3\n";
    check(ply, |bytes| try_load("a.ply", bytes, &[]));
}

#[test]
fn the_xml_within_a_3mf() {
    let resources = format!(
        "<basematerials id='3'><base displaycolor='#102030'/></basematerials><colorgroup id='4'><color color='#40506070'/>\
         </colorgroup><multiproperties id='5' pids='3 4'><multi pindices='0 0'/></multiproperties>\
         <object id='1' pid='3'>{}</object><object id='2'><components>\
         <component objectid='1' transform='1 0 0 0 1 0 0 0 1 5 5 5'/></components></object>",
        tile().xml().replace("v3=\"2\"", "v3=\"2\" pid='5' p1='0'")
    );
    check(&model_xml("", &resources, "<item objectid='2'/>"), |xml| {
        try_load("a.3mf", zipped(&[("a.model", xml)]), &[])
    });
}
