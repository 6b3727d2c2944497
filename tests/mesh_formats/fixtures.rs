//! Writes triangle meshes in each format. The loading benchmark uses these too.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use rastrum::glam::DVec3;
use zip::write::SimpleFileOptions;

#[derive(Clone)]
pub struct Shape {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[usize; 3]>,
}

impl Shape {
    /// A gently rolling sheet of `2 * side * side` triangles. Its coordinates are exact in `f32` and in six decimals.
    pub fn terrain(side: usize) -> Self {
        let height = |x: usize, y: usize| ((x % 32).abs_diff(16) + (y % 20).abs_diff(10)) as f64 / 64.0;
        let point = |x, y| DVec3::new(x as f64 / 4.0, y as f64 / 4.0, height(x, y));
        let cells = (0..side).flat_map(|y| (0..side).map(move |x| y * (side + 1) + x));
        Self {
            points: (0..=side).flat_map(|y| (0..=side).map(move |x| point(x, y))).collect(),
            triangles: cells.flat_map(|a| [[a, a + 1, a + side + 2], [a, a + side + 2, a + side + 1]]).collect(),
        }
    }

    pub fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|point| self.points[point]))
    }

    /// A file name and its bytes for each way of writing the shape.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
        type Writer = fn(&Shape) -> Vec<u8>;
        let writers: [(_, Writer); 6] = [
            ("binary.stl", Self::binary_stl),
            ("text.stl", |shape| shape.text_stl("sheet").into()),
            ("binary.ply", Self::binary_ply),
            ("text.ply", |shape| shape.text_ply().into()),
            ("text.obj", |shape| shape.obj().into()),
            ("zipped.3mf", |shape| {
                threemf(&format!("<object id='1'>{}</object>", shape.xml()), "<item objectid='1'/>")
            }),
        ];
        writers.into_iter().map(|(name, write)| (name, write(self)))
    }

    pub fn obj(&self) -> String {
        self.list(|[x, y, z]| format!("v {x} {y} {z}"), "", |[a, b, c]| format!("f {} {} {}", a + 1, b + 1, c + 1))
    }

    pub fn text_stl(&self, name: &str) -> String {
        let mut text = format!("solid {name}\n");
        for corners in self.corners() {
            text += "  facet normal 0.000000 0.000000 0.000000\n    outer loop\n";
            for DVec3 { x, y, z } in corners {
                writeln!(text, "      vertex {x:.6} {y:.6} {z:.6}").unwrap();
            }
            text += "    endloop\n  endfacet\n";
        }
        text + "endsolid\n"
    }

    pub fn binary_stl(&self) -> Vec<u8> {
        let mut bytes = [&[0; 80][..], &(self.triangles.len() as u32).to_le_bytes()].concat();
        for [a, b, c] in self.corners() {
            bytes.extend([DVec3::ZERO, a, b, c].into_iter().flat_map(single_precision));
            bytes.extend([0, 0]);
        }
        bytes
    }

    pub fn text_ply(&self) -> String {
        self.ply_header("ascii")
            + &self.list(|[x, y, z]| format!("{x} {y} {z}"), "", |[a, b, c]| format!("3 {a} {b} {c}"))
    }

    pub fn binary_ply(&self) -> Vec<u8> {
        let mut bytes = self.ply_header("binary_little_endian").into_bytes();
        bytes.extend(self.points.iter().copied().flat_map(single_precision));
        for triangle in &self.triangles {
            bytes.push(3);
            bytes.extend(triangle.iter().flat_map(|&point| (point as u32).to_le_bytes()));
        }
        bytes
    }

    /// A 3MF `mesh` element.
    pub fn xml(&self) -> String {
        let rows = self.list(
            |[x, y, z]| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#),
            "</vertices><triangles>",
            |[a, b, c]| format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#),
        );
        format!("<mesh><vertices>{rows}</triangles></mesh>")
    }

    fn ply_header(&self, encoding: &str) -> String {
        format!(
            "ply\nformat {encoding} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
             element face {}\nproperty list uchar int vertex_indices\nend_header\n",
            self.points.len(),
            self.triangles.len()
        )
    }

    fn list(&self, point: fn([String; 3]) -> String, between: &str, triangle: fn([usize; 3]) -> String) -> String {
        let points = self.points.iter().map(|p| point(p.to_array().map(|value| format!("{value:.6}"))) + "\n");
        points.chain([between.into()]).chain(self.triangles.iter().map(|&t| triangle(t) + "\n")).collect()
    }
}

fn single_precision(point: DVec3) -> impl Iterator<Item = u8> {
    point.as_vec3().to_array().into_iter().flat_map(f32::to_le_bytes)
}

pub fn model_xml(attributes: &str, resources: &str, build: &str) -> Vec<u8> {
    format!(
        "<?xml version='1.0'?>\n<model {attributes}><resources>{resources}</resources><build>{build}</build></model>"
    )
    .into()
}

/// A package of one model part.
pub fn threemf(resources: &str, build: &str) -> Vec<u8> {
    zipped(&[("3D/3dmodel.model", &model_xml("", resources, build))])
}

pub fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
