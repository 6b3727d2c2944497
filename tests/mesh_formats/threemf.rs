use rastrum::glam::{DVec3, Vec2, Vec4, dvec3};
use rastrum::scene::{AlphaMode, PrimitiveKind, Scene};
use rastrum::texture::Wrap;

use crate::fixtures::{model_xml, threemf, zipped};
use crate::support::*;

const ROOT: &str = "3D/3dmodel.model";
const ITEM: &str = "<item objectid='1'/>";

/// The tile as object 1, with further attributes on it and on its first triangle.
fn object(attributes: &str, first_triangle: &str) -> String {
    let mesh = tile().xml().replacen("<triangle ", &format!("<triangle {first_triangle} "), 1);
    format!("<object id='1' {attributes}>{mesh}</object>")
}

fn assembly(id: usize, of: &[usize]) -> String {
    let components: String = of.iter().map(|id| format!("<component objectid='{id}'/>")).collect();
    format!("<object id='{id}'><components>{components}</components></object>")
}

/// The material's colour for each primitive that is placed.
fn colors(scene: &Scene) -> Vec<Option<Vec4>> {
    let primitives = scene.nodes.iter().flat_map(|node| &scene.meshes[node.mesh.unwrap()].primitives);
    primitives.map(|primitive| primitive.material.map(|index| scene.materials[index].base_color)).collect()
}

#[test]
fn the_xml_may_be_spelled_in_many_ways() {
    let plain = object("name='a &amp; b'", "");
    for resources in [
        plain.clone(),
        plain.replace("/>\n<vertex", "></vertex><!-- <vertex x='9' y='9' z='9'/> --><vertex"),
        plain.replace('"', "'").replace("='", " = ' ").replace("' a &amp;", "'a &").replace('.', ","),
        plain.replace('<', "<c:").replace("<c:/", "</c:"),
        plain
            + "<s:slicestack id='2'><s:slice><s:vertices><s:vertex x='1' y='1'/></s:vertices></s:slice></s:slicestack>",
    ] {
        let scene = clean("a.3mf", threemf(&resources, ITEM));
        assert_is_tile(&scene);
        assert_eq!((part_names(&scene), colors(&scene), scene.up), (vec!["a & b"], vec![None], DVec3::Z));
    }
}

#[test]
fn comments_may_span_the_pieces_that_are_parsed_apart() {
    let filler = "<vertex x='9' y='9' z='9'/>".repeat(30_000);
    let hidden = format!("<vertices><!--{filler}--><![CDATA[{filler}]]><?note {filler}?>");
    assert_is_tile(&clean("a.3mf", threemf(&object("", "").replace("<vertices>", &hidden), ITEM)));
}

#[test]
fn the_root_is_found_through_the_relationships() {
    let links = b"<Relationships><Relationship Target='/3D/My%20Part.xml' Type='http://a/3dmodel'/></Relationships>";
    let model = model_xml("", &object("", ""), ITEM);
    assert_is_tile(&clean(
        "a.3mf",
        zipped(&[("_rels/.rels", links), ("a.model", b"<x/>"), ("3d\\my part.XML", &model)]),
    ));
}

#[test]
fn components_compose_across_parts_and_units() {
    let turned = "<component p:path='/3D/b.model' objectid='1' transform='0 1 0 -1 0 0 0 0 1 0 0 5'/>";
    let items = "<item objectid='1' transform='2 0 0 0 2 0 0 0 2 100 0 0'/><item objectid='1'/>";
    let root =
        model_xml("unit='centimeter'", &format!("<object id='1'><components>{turned}</components></object>"), items);
    let scene =
        clean("a.3mf", zipped(&[(ROOT, &root), ("3D/b.model", &model_xml("unit='meter'", &object("", ""), ITEM))]));
    let far_corners: Vec<_> = triangles(&scene).iter().step_by(2).map(|triangle| triangle[2]).collect();
    assert_eq!(far_corners, [dvec3(-100.0, 400.0, 10.0), dvec3(-100.0, 200.0, 5.0)]);
    assert_eq!((scene.meshes.len(), scene.nodes.iter().map(|node| node.part).collect()), (1, vec![0, 1]));
}

#[test]
fn base_materials_apply_to_objects_and_triangles() {
    let with = |alphas: [&str; 2]| {
        let bases = format!("<base displaycolor='#ff0000{}'/><base displaycolor='#0000FF{}'/>", alphas[0], alphas[1]);
        let resources =
            format!("<basematerials id='5'>{bases}</basematerials>{}", object("pid='5' pindex='1'", "p1='0'"));
        clean("a.3mf", threemf(&resources, ITEM))
    };
    assert_eq!(colors(&with(["", "FF"])), [Some(RED), Some(BLUE)]);
    assert_eq!(colors(&with(["00", "00"])), [Some(RED), Some(BLUE)]);
    let glass = &with(["33", ""]).materials[0];
    assert_eq!((glass.base_color.w, glass.alpha_mode), (0.2, AlphaMode::Blend));
}

#[test]
fn colours_and_mixtures_apply_to_corners() {
    let groups = "<m:colorgroup id='5'><m:color color='#FF0000'/><m:color color='#808080'/></m:colorgroup>\
        <basematerials id='6'><base displaycolor='#FF0000'/><base displaycolor='#0000FF'/></basematerials>\
        <m:compositematerials id='7' matid='6' matindices='0 1'><m:composite values='0.3 0.1'/></m:compositematerials>";
    let scene = clean("a.3mf", threemf(&format!("{groups}{}", object("pid='7'", "pid='5' p1='0' p2='1'")), ITEM));
    let corners = at_corners(first(&scene), &first(&scene).colors);
    assert_eq!([corners[0], corners[2]], [RED; 2]);
    assert_color(corners[1], Vec4::new(MID_GREY, MID_GREY, MID_GREY, 1.0));
    assert_color(corners[3], Vec4::new(0.75, 0.0, 0.25, 1.0));
    assert_eq!(colors(&clean("a.3mf", threemf(&format!("{groups}{}", object("pid='5'", "")), ITEM))), [Some(RED)]);
    warned(try_load("a.3mf", threemf(&object("pid='9'", ""), ITEM), &[]), "does not exist");
}

#[test]
fn textures_apply_alone_and_in_layers() {
    let groups = "<m:texture2d id='2' path='/t.png' tilestyleu='mirror'/>\
        <m:texture2dgroup id='3' texid='2'><m:tex2coord u='0' v='0'/><m:tex2coord u='1' v='1'/></m:texture2dgroup>\
        <m:colorgroup id='4'><m:color color='#0000FF'/></m:colorgroup>\
        <m:multiproperties id='5' pids='4 3'><m:multi pindices='0 1'/></m:multiproperties>";
    let model = model_xml("", &format!("{groups}{}", object("pid='5'", "pid='3' p1='0' p2='1' p3='0'")), ITEM);
    let scene = clean("a.3mf", zipped(&[(ROOT, &model), ("t.png", &png(&[[255, 0, 0, 255], [0; 4]]))]));
    assert_eq!(at_corners(first(&scene), &first(&scene).uv_sets[0]), [Vec2::Y, Vec2::X, Vec2::Y]);
    let [alone, layered] = [0, 1].map(|index| scene.materials[index].base_color_map.unwrap());
    assert_eq!(alone.sampler.wrap, [Wrap::Mirror, Wrap::Repeat]);
    assert_eq!(scene.images[layered.image].as_raw(), &[255, 0, 0, 255, 0, 0, 255, 255]);
    warned(try_load("a.3mf", zipped(&[(ROOT, &model)]), &[]), "t.png");
}

#[test]
fn a_bambu_project_hides_modifiers_and_shows_filaments() {
    let model = model_xml("", &(object("", "") + &assembly(2, &[1, 1, 1])), "<item objectid='2'/>");
    let load = |second_filament: u8| {
        let objects = format!(
            "<config><object id='2'><metadata key='name' value='Pair'/><part id='1' subtype='normal_part'/>\
             <part id='1' subtype='negative_part'/><part id='1'><metadata key='extruder' value='{second_filament}'/></part>\
             </object></config>"
        );
        let settings = br##"{"other": 1, "filament_colour": ["#FF0000", "#0000FF"]}"##;
        let entries = [
            (ROOT, &model[..]),
            ("Metadata/model_settings.config", objects.as_bytes()),
            ("Metadata/project_settings.config", settings),
        ];
        clean("a.3mf", zipped(&entries))
    };
    assert_eq!((colors(&load(2)), part_names(&load(2))), (vec![Some(RED), Some(BLUE)], vec!["Pair"]));
    assert_eq!(colors(&load(1)), [None, None]);
}

#[test]
fn a_prusa_project_does_so_by_ranges_of_triangles() {
    let load = |second: &str| {
        let objects = format!(
            "<config><object id='1'><volume firstid='0' lastid='0'/>\
             <volume firstid='1' lastid='1'><metadata {second}/></volume></object></config>"
        );
        let settings = b"; extruder_colour = \"\";#0000FF\n; filament_colour = #FF0000;#FF0000\n";
        let model = model_xml("", &object("", ""), ITEM);
        let entries = [
            (ROOT, &model[..]),
            ("Metadata/Slic3r_PE_model.config", objects.as_bytes()),
            ("Metadata/Slic3r_PE.config", settings),
        ];
        clean("a.3mf", zipped(&entries))
    };
    assert_eq!(colors(&load("key='extruder' value='2'")), [Some(RED), Some(BLUE)]);
    assert_eq!(triangles(&load("key='volume_type' value='SupportBlocker'")).len(), 1);
}

#[test]
fn what_cannot_be_drawn_in_full_is_a_warning() {
    let lattice = object("", "")
        .replace("</mesh>", "<b:beamlattice><b:beams><b:beam v1='0' v2='2'/></b:beams></b:beamlattice></mesh>");
    let scene = warned(try_load("a.3mf", threemf(&lattice, ITEM), &[]), "thin lines");
    assert_eq!(scene.meshes[0].primitives[1].kind, PrimitiveKind::Lines);
    warned(try_load("a.3mf", threemf(&object("", "paint_color='8'"), ITEM), &[]), "painted");
}

#[test]
fn faults_name_the_part_and_the_line() {
    let whole = String::from_utf8(model_xml("", &object("", ""), ITEM)).unwrap();
    for (from, to, words) in [
        ("x=\"2.000000\"", "x=\"two\"", "3dmodel.model:3: `two` is not a valid `x`"),
        (" v3=\"3\"", "", "3dmodel.model:7: a triangle lacks"),
        ("v3=\"3\"", "v3=\"4\"", "3dmodel.model:2: there is no vertex 4"),
        ("objectid='1'", "objectid='7'", "there is no object 7"),
        ("objectid='1'", "objectid='1' transform='1 0 0'", "12 numbers"),
        ("objectid='1'", "objectid='1' p:path='/gone.model'", "gone.model: this part is missing"),
        ("</model>", "", "cut short"),
        ("<model ", "<model xmlns:v='urn:voxels' requiredextensions='v'", "urn:voxels"),
        ("<model ", "<model unit='cubit'", "cubit"),
        (ITEM, "", "nothing to draw"),
    ] {
        assert_refused("a.3mf", zipped(&[(ROOT, whole.replace(from, to).as_bytes())]), words);
    }
    assert_refused("a.3mf", &threemf(&object("", ""), ITEM)[..200], "not a whole ZIP archive");
    assert_refused("a.3mf", zipped(&[("letter.txt", b"hello")]), "holds no 3MF model");
}

#[test]
fn runaway_expansion_is_refused() {
    assert_refused("a.3mf", threemf(&(assembly(1, &[2]) + &assembly(2, &[1])), ITEM), "contain one another");
    let doubling: String = (2..60).map(|id| assembly(id, &[id - 1, id - 1])).collect();
    assert_refused("a.3mf", threemf(&(object("", "") + &doubling), "<item objectid='59'/>"), "nodes and instances");
    assert_refused("a.3mf", threemf(&"<a>".repeat(300), ITEM), "levels of nesting");
    assert_refused("a.3mf", threemf(&" ".repeat(17 << 20), ITEM), "for each compressed byte");
}
