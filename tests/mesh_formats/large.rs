//! Files large enough to be read in many pieces, and models far from the origin.

use rastrum::formats::{self, LoadOptions};
use rastrum::glam::{DMat4, dvec3, vec3};

use crate::fixtures::Shape;
use crate::support::*;

#[test]
fn every_format_gives_the_files_triangles_in_order_on_any_number_of_threads() {
    let mut shape = Shape::terrain(130);
    // Spikes make creases.
    shape.points.iter_mut().step_by(97).for_each(|point| point.z += 1.0);
    let expected: Vec<_> = shape.corners().collect();
    let pools = [1, 2, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (name, bytes) in shape.files() {
        let [scene, others @ ..] = pools.each_ref().map(|pool| pool.install(|| clean(name, &bytes)));
        assert!(triangles(&scene) == expected, "{name}");
        assert_eq!(scene.nodes[0].transform.matrix(), DMat4::IDENTITY);
        let one = first(&scene);
        // Points are split where the flat faces meet. Unwelded, there would be six times as many.
        assert!(one.positions.len() < shape.points.len() * 3 / 2, "{name} is not welded");
        for other in others.iter().map(first) {
            assert!(
                (&other.positions, &other.normals, &other.indices) == (&one.positions, &one.normals, &one.indices),
                "{name}"
            );
        }
    }
}

#[test]
fn relative_indices_continuations_and_line_numbers_carry_across_pieces() {
    let shape = Shape::terrain(70);
    let vertices =
        |corners: [rastrum::glam::DVec3; 3]| corners.map(|p| format!("v {} {} \\\r\n{}\r\n", p.x, p.y, p.z)).concat();
    let text: String = shape.corners().map(|corners| vertices(corners) + "f -3 \\\r\n-2 -1\r\n").collect();
    assert!(triangles(&clean("a.obj", &text)) == shape.corners().collect::<Vec<_>>());
    assert_refused("a.obj", text + "f 0 1 2", &format!(":{}:", 8 * shape.triangles.len() + 1));
}

#[test]
fn a_text_stl_is_read_from_its_file_in_less_memory_than_it_fills() {
    const FACETS: usize = 3000;
    let padding = " ".repeat(4000);
    let facet = |x| {
        format!(
            "facet normal 0 0 1{padding}\r\nouter loop\r\nvertex {x} 0 0\r\nvertex {x} 1 0\r\nvertex {x} 0 1\r\nendloop\r\nendfacet\r\n"
        )
    };
    let text = "solid long\r\n".to_owned() + &(0..FACETS).map(facet).collect::<String>();
    let folder = tempfile::tempdir().unwrap();
    let load = |end: &str| {
        std::fs::write(folder.path().join("a.stl"), text.clone() + end).unwrap();
        formats::load(folder.path().join("a.stl"), &LoadOptions { memory: Some(4 << 20), ..LoadOptions::default() })
    };
    let scene = quiet(load("endsolid"));
    assert_eq!(part_names(&scene), ["long"]);
    assert!(triangles(&scene).iter().map(|corners| corners[0].x as usize).eq(0..FACETS));
    let message = load("facet normal 0 0 1\r\nwrong word here").unwrap_err().to_string();
    assert!(message.contains(&format!("a.stl:{}:", 7 * FACETS + 3)), "{message}");
    warned(load(""), &format!(":{}: `endsolid` is missing", 7 * FACETS + 2));
}

#[test]
fn ply_rows_are_counted_past_blank_lines_comments_and_any_line_end() {
    const ROWS: usize = 20_000;
    let head =
        format!("ply\nformat ascii 1.0\nelement vertex {ROWS}\nproperty int x\nproperty int y\nproperty int z\n");
    let head = head + "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n";
    for (seed, usual) in [(1, "\n"), (2, "\r\n"), (3, " \n")] {
        let mut random = fastrand::Rng::with_seed(seed);
        let odd = ["\r", "\n\n", "\r\n\r\n", "\n  ", "\ncomment 7\n", "\n \n"];
        let row = |row| format!("{row} 0 1{}", odd.get(random.usize(..200)).unwrap_or(&usual));
        let text = head.clone() + &(0..ROWS).map(row).collect::<String>() + "8192 19999\n";
        assert_eq!(first(&clean("a.ply", text)).positions, [vec3(8192.0, 0.0, 1.0), vec3(19999.0, 0.0, 1.0)]);
    }
}

#[test]
fn a_surveyed_model_keeps_its_shape() {
    let mut shape = Shape::terrain(4);
    shape.points.iter_mut().for_each(|point| *point = *point * 0.1 + dvec3(-612_345.678, 4_900_000.123, 310.0));
    for (name, bytes) in shape.files().filter(|(name, _)| !name.starts_with("binary")) {
        let loaded = triangles(&clean(name, bytes));
        let errors = loaded.into_iter().flatten().zip(shape.corners().flatten()).map(|(a, b)| a.distance(b));
        assert!(errors.fold(0.0, f64::max) < 1e-6, "{name}");
    }
}
