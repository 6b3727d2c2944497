//! Every option. To add one, add its row here, and its annotation to `python/rastrum/_options.py`.

use std::f64::consts::TAU;

use super::definition::Form::{self, File, Folder, Switch, Text};
use super::definition::{Definition, Group, Refusal};
use super::value::{Value, show};
use crate::color::hex_from_linear;
use crate::job::{Job, load_environment};
use crate::pipeline::Samples;
use crate::render::{Edges, Lighting, Motion, NamedView, ProjectionMode, Shading, ToneMap, Vantage, Viewpoint};
use crate::scene::NormalsFrom;
use crate::transform::{Camera, Projection};

/// Every option, in the order of help. They are applied in this order too, so a row overrides what an earlier implies.
#[rustfmt::skip]
pub static DEFINITIONS: &[Definition] = &[
    output("output", File, "The picture: .png, .jpg, .webp, .exr, .gif, .apng, .npy, or - for PNG on standard output. \
            {frame} in the name writes a file for each frame, and {{ and }} are braces")
        .short('o')
        .by_default("the model's name with .png")
        .write(|job, value| set(&mut job.outputs.color, value.path()?)),
    output("depth", File, "Distance along the camera's axis, 0 for background: .npy, .exr, or .png with a depth scale")
        .write(|job, value| set(&mut job.outputs.depth, value.path()?)),
    output("depth-scale", Text("N"),
            "Levels of a 16-bit depth PNG for each model unit, such as 1000 for millimetres from metres")
        .needs("depth")
        .write(|job, value| set(&mut job.outputs.depth_scale, value.positive()?)),
    output("normals", File, "World-space unit normals: .npy, .exr or .png")
        .write(|job, value| set(&mut job.outputs.normals, value.path()?)),
    output("ids", File, "Part numbers as `rastrum info` lists them, 0 for background: .npy or 16-bit .png")
        .write(|job, value| set(&mut job.outputs.ids, value.path()?)),

    picture("size", Text("WxH"), "Pixels, as WxH or one number for a square")
        .short('s')
        .write(|job, value| set(&mut job.settings.raster.size, value.size()?))
        .read(|job| show::text(job.settings.raster.size.map(|side| side.to_string()).join("x"))),
    picture("samples", Form::choice::<Samples>("N"), "Samples in a pixel")
        .write(|job, value| set(&mut job.settings.raster.samples, value.choice::<Samples>()?))
        .read(|job| show::choice(&job.settings.raster.samples)),
    picture("supersample", Text("N"), "Average N×N pixels into one")
        .write(|job, value| set(&mut job.settings.raster.supersample, value.whole(1, 16)?))
        .read(|job| show::text(job.settings.raster.supersample)),

    camera("view", Form::choice::<NamedView>("VIEW"), "The side from which to frame the model")
        .by_default("a three-quarter view")
        .write(|job, value| set(&mut job.settings.viewpoint.vantage, value.choice::<NamedView>()?)),
    camera("azimuth", Text("DEG"), "The direction from which to frame it, counter-clockwise from the front")
        .write(|job, value| set_angles(job, [Some(value.number()?.to_radians()), angles(job)[1]]))
        .read(|job| show::degrees(angles(job)[0]?)),
    camera("elevation", Text("DEG"), "That direction's angle above the horizon")
        .write(|job, value| set_angles(job, [angles(job)[0], Some(value.number()?.to_radians())]))
        .read(|job| show::degrees(angles(job)[1]?)),
    camera("eye", Text("X,Y,Z"), "The camera's position, in the file's coordinates")
        .excludes(&["view", "azimuth", "elevation"])
        .write(|job, value| set(&mut job.settings.viewpoint.vantage, Vantage::Eye(value.point()?)))
        .read(|job| match job.settings.viewpoint.vantage {
            Vantage::Eye(eye) => show::numbers(&eye.to_array()),
            _ => None,
        }),
    camera("camera", Text("N|NAME"), "A camera of the file, by its number from 0 or its name")
        .excludes(&["view", "azimuth", "elevation", "eye"])
        .write(|job, value| set(&mut job.settings.viewpoint.vantage, Vantage::File(value.pick()?)))
        .read(|job| match &job.settings.viewpoint.vantage {
            Vantage::File(camera) => show::text(camera),
            _ => None,
        }),
    camera("world-to-camera", Text("NUMBERS"),
            "OpenCV's pose [R|t], as 12 or 16 numbers by rows: x right, y down, z ahead")
        .excludes(&["view", "azimuth", "elevation", "eye", "camera"])
        .write(|job, value| place(job, Camera::from_opencv(value.matrix()?, Viewpoint::PLACED_LENS)?))
        .read(|job| show::numbers(&placed(job)?.opencv_from_world().transpose().to_cols_array()[..12])),
    camera("camera-to-world", Text("NUMBERS"), "OpenGL's pose, by rows: x right, y up, z behind")
        .only_in_python()
        .excludes(&["view", "azimuth", "elevation", "eye", "camera", "world-to-camera"])
        .write(|job, value| place(job, Camera::from_opengl(value.matrix()?, Viewpoint::PLACED_LENS)?)),
    camera("target", Text("X,Y,Z"), "The point to face and to orbit")
        .by_default("the model's middle")
        .write(|job, value| set(&mut job.settings.viewpoint.target, value.point()?))
        .read(|job| show::numbers(&job.settings.viewpoint.target?.to_array())),
    camera("up", Text("X,Y,Z"), "The upward direction, or an axis such as z or -y")
        .by_default("z for STL and 3MF, else y")
        .write(|job, value| set(&mut job.settings.viewpoint.up, value.direction()?))
        .read(|job| show::numbers(&job.settings.viewpoint.up?.to_array())),
    camera("fov", Text("DEG"), "The vertical field of view")
        .by_default("30 when framing, else 45")
        .write(|job, value| project(job, Projection::Perspective { fov_y_radians: value.number()?.to_radians() }))
        .read(|job| match optics(job)? {
            ProjectionMode::Exact(Projection::Perspective { fov_y_radians }) => show::degrees(fov_y_radians),
            _ => None,
        }),
    camera("ortho", Text("HEIGHT"), "An orthographic view, so many model units high")
        .or_switch()
        .by_default("fitted")
        .replaces(&["fov"])
        .write(|job, value| match value {
            Value::Switch(false) => Ok(()),
            Value::Switch(true) => set(&mut job.settings.viewpoint.optics, ProjectionMode::FittedOrthographic),
            _ => project(job, Projection::Orthographic { height: value.positive()? }),
        })
        .read(|job| match optics(job)? {
            ProjectionMode::Exact(Projection::Orthographic { height }) => show::text(height),
            other => show::switch(other == ProjectionMode::FittedOrthographic),
        }),
    camera("intrinsics", Text("FX,FY,CX,CY"), "OpenCV's intrinsics in pixels, with pixel centres at whole numbers")
        .replaces(&["fov", "ortho"])
        .write(|job, value| {
            let [fx, fy, cx, cy] = value.intrinsics()?;
            project(job, Projection::Intrinsics { fx, fy, cx, cy })
        })
        .read(|job| match optics(job)? {
            ProjectionMode::Exact(Projection::Intrinsics { fx, fy, cx, cy }) => show::numbers(&[fx, fy, cx, cy]),
            _ => None,
        }),
    camera("yfov", Text("RADIANS"), "The vertical field of view as pyrender has it, which keeps its bits")
        .only_in_python()
        .excludes(&["fov", "ortho", "intrinsics"])
        .write(|job, value| project(job, Projection::Perspective { fov_y_radians: value.number()? })),
    camera("near", Text("DISTANCE"), "The distance of the near plane")
        .by_default("cuts nothing")
        .write(|job, value| set(&mut job.settings.viewpoint.near, value.number()?))
        .read(|job| show::text(job.settings.viewpoint.near?)),
    camera("far", Text("DISTANCE"), "The distance of the far plane")
        .by_default("cuts nothing")
        .write(|job, value| set(&mut job.settings.viewpoint.far, value.number_or_infinity()?))
        .read(|job| show::text(job.settings.viewpoint.far?)),

    look("shading", Form::choice::<Shading>("MODE"), "How surfaces respond to light")
        .write(|job, value| set(&mut job.settings.look.shading, value.choice::<Shading>()?))
        .read(|job| show::choice(&job.settings.look.shading)),
    look("ambient", Text("SHARE"),
            "Light from all sides, beside the model's own lights; 1 shows base colours as they are")
        .by_default("0")
        .write(|job, value| {
            job.settings.look.lighting = Lighting::File;
            set(&mut job.settings.look.ambient, value.number()? as f32)
        })
        .read(|job| {
            let look = &job.settings.look;
            // It implies other lighting than the studio, under which it does nothing.
            show::text(look.ambient).filter(|_| look.ambient != 0.0 && lighting(job) != Lighting::Studio)
        }),
    look("lighting", Form::choice::<Lighting>("MODE"),
            "Where light comes from; file is the model's own lights. It adds to an environment")
        .write(|job, value| set(&mut job.settings.look.lighting, value.choice::<Lighting>()?))
        .read(|job| show::choice(&lighting(job))),
    look("backdrop", Switch, "Show the environment behind the model")
        .needs("environment")
        .write(|job, value| set(&mut job.settings.look.backdrop, value.switch()?))
        .read(|job| show::switch(job.settings.look.backdrop && environment_file(job).is_some())),
    look("environment", File, "Light the model with an equirectangular HDR or EXR picture")
        .write(|job, value| {
            let look = &mut job.settings.look;
            look.lighting = look.lighting.with_environment(match value {
                Value::Environment(environment) => environment.clone(),
                _ => load_environment(job.environment_file.insert(value.path()?), look.backdrop)?,
            });
            Ok(())
        })
        .read(environment_file),
    look("environment-rotation", Text("DEG"), "Turn the environment about the upward direction")
        .write(|job, value| set(&mut job.settings.look.environment_rotation_radians, value.number()?.to_radians()))
        .read(|job| show::degrees(job.settings.look.environment_rotation_radians)),
    look("occlusion", Text("STRENGTH"),
            "How much nearby surfaces block the studio's or an environment's light; 0 is off")
        .write(|job, value| set(&mut job.settings.look.occlusion,
            value.number_where(|strength| (0.0..=10.0).contains(&strength), "a number from 0 to 10")? as f32))
        .read(|job| show::text(job.settings.look.occlusion)),
    look("tone-map", Form::choice::<ToneMap>("CURVE"), "How bright light is brought into range")
        .write(|job, value| set(&mut job.settings.look.tone_map, value.choice::<ToneMap>()?))
        .read(|job| show::choice(&job.settings.look.tone_map)),
    look("exposure", Text("FACTOR|auto"),
            "Multiply the light by this; auto scales the model's own lights if they would blow out or vanish")
        .write(|job, value| set(&mut job.settings.look.exposure, value.positive_or_auto()?))
        .read(|job| show::positive_or_auto(job.settings.look.exposure)),
    look("background", Text("COLOR"), "transparent, '#rrggbb' or '#rrggbbaa'")
        .by_default("transparent")
        .write(|job, value| set(&mut job.settings.look.background, value.color()?))
        .read(|job| show::text(hex_from_linear(job.settings.look.background))),
    look("color", Text("COLOR"), "The colour of parts that have no material, as '#rrggbb'")
        .by_default("grey")
        .write(|job, value| set(&mut job.settings.look.color, value.opaque_color()?))
        .read(|job| show::text(hex_from_linear(job.settings.look.color.extend(1.0)))),
    look("normals-from", Form::choice::<NormalsFrom>("SOURCE"),
            "Shade by the file's normals, each triangle flat, or smooth across every edge")
        .write(|job, value| set(&mut job.settings.normals_from, value.choice::<NormalsFrom>()?))
        .read(|job| show::choice(&job.settings.normals_from)),
    look("edges", Form::choice::<Edges>("WHICH"),
            "Draw creases, borders and silhouettes, or the whole wireframe, over the solid")
        .or_switch()
        .write(|job, value| set(&mut job.settings.look.edges, match value {
            Value::Switch(false) => Edges::None,
            Value::Switch(true) => Edges::Creases,
            _ => value.choice()?,
        }))
        .read(|job| show::choice(&job.settings.look.edges)),
    look("shadows", Switch, "Let the lights cast shadows on the model")
        .write(|job, value| set(&mut job.settings.look.shadows, value.switch()?))
        .read(|job| show::switch(job.settings.look.shadows)),
    look("ground", Switch, "Stand the model on a floor that shows only its shadow")
        .write(|job, value| set(&mut job.settings.look.ground, value.switch()?))
        .read(|job| show::switch(job.settings.look.ground)),
    look("point-size", Text("PIXELS|auto"), "The side of a point; auto follows the spacing of the points")
        .write(|job, value| set(&mut job.settings.look.point_size, value.positive_or_auto()?))
        .read(|job| show::positive_or_auto(job.settings.look.point_size)),
    look("line-width", Text("PIXELS"), "The width of a model's lines, and the least width of edges")
        .write(|job, value| set(&mut job.settings.look.line_width, value.number()? as f32))
        .read(|job| show::text(job.settings.look.line_width)),

    motion("turntable", Text("N"), "One whole turn in N frames")
        .write(|job, value| {
            job.settings.motion.orbit_radians = TAU;
            set(&mut job.settings.motion.frames, value.whole(1, Motion::MAX_FRAMES)?)
        }),
    motion("frames", Text("N"), "The number of frames")
        .by_default("1; 60 for bench; 250 for view; the whole animation for .gif, .apng or {frame}")
        .write(|job, value| set(&mut job.settings.motion.frames, value.whole(1, Motion::MAX_FRAMES)?))
        .read(|job| show::text(job.settings.motion.frames?)),
    motion("orbit", Text("DEG"), "Turn the eye by this much over the frames, counter-clockwise from above")
        .write(|job, value| set(&mut job.settings.motion.orbit_radians, value.number()?.to_radians()))
        .read(|job| show::degrees(job.settings.motion.orbit_radians)),
    motion("animation", Text("N|NAME"), "An animation of the file, by its number from 0 or its name")
        .write(|job, value| set(&mut job.settings.motion.animation, value.pick()?))
        .read(|job| show::text(job.settings.motion.animation.as_ref()?)),
    motion("time", Text("SECONDS"), "The animation's time in the first frame. Alone, it poses the first animation")
        .write(|job, value| set(&mut job.settings.motion.start_seconds, value.number()?))
        .read(|job| show::text(job.settings.motion.start_seconds?)),
    motion("fps", Text("N"), "Frames a second")
        .write(|job, value| set(&mut job.settings.motion.fps, value.positive()?))
        .read(|job| show::text(job.settings.motion.fps)),

    running("asset-root", Folder, "The only folder from which a model may read other files")
        .by_default("the model's folder")
        .write(|job, value| set(&mut job.asset_root, value.path()?))
        .read(|job| show::path(job.asset_root.as_ref()?)),
    running("memory", Text("SIZE"), "What one model may take, such as 800M or 4G")
        .by_default("most of what the process may use")
        .write(|job, value| set(&mut job.memory, value.bytes()?)),
    running("strict", Switch, "Make a warning an error")
        .write(|job, value| set(&mut job.strict, value.switch()?)),
];

macro_rules! row_makers {
    ($($maker:ident: $group:ident),*) => {$(
        const fn $maker(name: &'static str, form: Form, help: &'static str) -> Definition {
            Definition::new(Group::$group, name, form, help)
        }
    )*};
}

row_makers!(output: Outputs, picture: Picture, camera: Camera, look: Look, motion: Motion, running: Running);

fn set<T>(field: &mut T, value: impl Into<T>) -> Result<(), Refusal> {
    *field = value.into();
    Ok(())
}

/// The azimuth and the elevation.
fn angles(job: &Job) -> [Option<f64>; 2] {
    match job.settings.viewpoint.vantage {
        Vantage::Around { azimuth_radians, elevation_radians } => [azimuth_radians, elevation_radians],
        _ => [None; 2],
    }
}

fn set_angles(job: &mut Job, [azimuth_radians, elevation_radians]: [Option<f64>; 2]) -> Result<(), Refusal> {
    set(&mut job.settings.viewpoint.vantage, Vantage::Around { azimuth_radians, elevation_radians })
}

fn placed(job: &Job) -> Option<&Camera> {
    if let Vantage::Camera(camera) = &job.settings.viewpoint.vantage { Some(camera) } else { None }
}

fn place(job: &mut Job, camera: Camera) -> Result<(), Refusal> {
    set(&mut job.settings.viewpoint.vantage, Vantage::Camera(camera))
}

/// A matrix carries no lens, so that of a placed camera must be spelled out.
fn optics(job: &Job) -> Option<ProjectionMode> {
    job.settings.viewpoint.optics.or_else(|| Some(ProjectionMode::Exact(placed(job)?.projection())))
}

fn project(job: &mut Job, projection: Projection) -> Result<(), Refusal> {
    set(&mut job.settings.viewpoint.optics, ProjectionMode::Exact(projection))
}

fn lighting(job: &Job) -> Lighting {
    job.settings.look.lighting.without_environment()
}

fn environment_file(job: &Job) -> Option<Value> {
    job.settings.look.lighting.environment().and(show::path(job.environment_file.as_ref()?))
}
