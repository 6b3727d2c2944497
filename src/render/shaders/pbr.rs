//! glTF's material model under any lighting, and Lambert's where [`Matte`](super::Matte) will not do.

use glam::Mat4;

use super::brdf::{Albedo, Angles, DIELECTRIC_REFLECTANCE, fifth_power};
use super::extensions::Extensions;
use super::glass::{Role, laid_over};
use super::inputs::{MaterialInputs, Point};
use super::occlusion::{Occlusion, OcclusionMap};
use super::page::Behind;
use super::refraction::{Beyond, Entry};
use super::scalars::{ColorAndScalars, ScalarVaryings};
use super::shadow::{ShadowMap, Shadows};
use super::surface::{Surface, Uvs};
use crate::pipeline::{Fragment, FragmentDepth, Lookups, Shader, Vertex};
use crate::render::assets::maps::UV_SETS;
use crate::render::lighting::{AMBIENT, DIRECT, IndirectLight, Lights};
use crate::simd::{F32, Lanes, Mask, Vec3x, Vec4x, Widen, out_of_line};

pub struct Pbr<'a> {
    pub surface: Surface<'a>,
    pub lights: &'a Lights<'a>,
    pub shadow: Option<&'a Shadows<'a>>,
    pub occlusion: Option<&'a OcclusionMap>,
    pub role: Role,
    pub case: Case,
    pub behind: Behind,
    /// For glass that refracts, whose role is then [`Role::Whole`].
    pub beyond: Option<&'a Beyond>,
}

/// The two common cases take short ways, which spend no time or registers on the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    /// The core material under the headlight, with no shadow.
    Headlight,
    /// The core material in the studio or an environment, with no shadow.
    Indirect,
    General,
}

/// Where a fragment lies.
struct Place<L: Lanes> {
    /// From the eye. It is worked out only if a lamp or a shadow needs it.
    offset: Vec3x<L>,
    /// The vertices', without bumps.
    normal: Vec3x<L>,
    /// The share of the surround's brightest part that reaches it.
    indirect_key: F32<L>,
}

/// The shares of the light from all around that a base scatters, reflects and lets through.
struct Response<L: Lanes> {
    scattered: Vec3x<L>,
    reflected: Vec3x<L>,
    passing: Vec3x<L>,
    /// What enters it and does not pass straight through.
    diffuse: F32<L>,
}

crate::shader!(
    impl Shader for Pbr<'_> {
        type Varyings<L: Lanes> = (Uvs<L>, Point<L>, Option<FragmentDepth<L>>, ScalarVaryings<L>);
        type Output<L: Lanes> = ColorAndScalars<L>;

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.surface.matrix(instance)
        }

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            self.surface.position(vertex)
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Self::Varyings<L> {
            let needs_offset = self.needs_offset() || self.beyond.is_some();
            let needs_depth = self.occlusion.is_some() || needs_offset && self.surface.view.is_orthographic();
            (
                self.surface.uvs(vertex, if self.is_lambert() { 1 } else { UV_SETS }),
                self.surface.point(vertex, self.is_lambert()),
                if needs_depth { Some(FragmentDepth::default()) } else { None },
                self.surface.scalar_varyings(vertex),
            )
        }

        fn may_discard(&self) -> bool {
            self.surface.may_discard()
        }

        fn lookups<'a>(&'a self, lookups: &mut Lookups<'a>) {
            self.surface.look_up(self.is_lambert(), lookups);
        }

        fn discard<L: Lanes>(&self, (_, point, _, scalars): Self::Varyings<L>, fragment: &Fragment<L>) -> Mask<L> {
            self.surface.discarded(&point.vertex_color, &scalars, fragment)
        }

        fn fragment<L: Lanes>(&self, (_, point, depth, scalars): Self::Varyings<L>, fragment: &Fragment<L>) -> ColorAndScalars<L> {
            self.surface.with_scalars(self.color(point, depth, fragment), &scalars, fragment)
        }
    }

    impl Pbr<'_> {
        fn color<L: Lanes>(&self, point: Point<L>, depth: Option<FragmentDepth<L>>, fragment: &Fragment<L>) -> Vec4x<L> {
            if self.is_lambert() {
                return out_of_line!(L, move self.matte(&point, depth, fragment));
            }
            if self.case == Case::General {
                return out_of_line!(L, move self.any_material(&point, depth, fragment));
            }
            let surface = &self.surface;
            let (inputs, to_eye) = (surface.inputs(&point, fragment), surface.view.to_eye(fragment.position()));
            let light = if self.case == Case::Headlight {
                self.under_headlight(&inputs, to_eye)
            } else {
                let (layers, n_dot_v) = (Extensions::none(), inputs.n_dot_v(to_eye));
                let response = Response::new(&inputs, &layers, n_dot_v);
                let light = self.indirect(&inputs, &layers, &response, to_eye, 1.0.wide());
                occluded(self.occlusion(depth, fragment), light, response.scattered + response.reflected, inputs.occlusion) + inputs.emission
            };
            surface.output(surface.view.tone.apply(light), inputs.base)
        }

        fn matte<L: Lanes>(&self, point: &Point<L>, depth: Option<FragmentDepth<L>>, fragment: &Fragment<L>) -> Vec4x<L> {
            let surface = &self.surface;
            let base = surface.base_color(surface.sample(&surface.maps.base, fragment), &point.vertex_color);
            let normal = surface.facing(point.normal.normalize(), fragment);
            let place = self.place(normal, depth, fragment);
            let occlusion = self.occlusion(depth, fragment);
            let indirect = occluded(occlusion, self.lights.indirect.diffuse(normal, self.key(&place, occlusion)), 1.0.wide(), 1.0.wide());
            let light = base.xyz() * self.falling(indirect, normal, &place);
            surface.output(surface.view.tone.apply(light), base)
        }

        fn any_material<L: Lanes>(&self, point: &Point<L>, depth: Option<FragmentDepth<L>>, fragment: &Fragment<L>) -> Vec4x<L> {
            let (surface, tone) = (&self.surface, self.surface.view.tone);
            let (inputs, to_eye) = (surface.inputs(point, fragment), surface.view.to_eye(fragment.position()));
            let layers = out_of_line!(L, Extensions::new(surface, point, &inputs, fragment, to_eye));
            let (light, passing) = out_of_line!(L, self.general(&inputs, &layers, point, depth, to_eye, fragment));
            if let Some(beyond) = self.beyond {
                return out_of_line!(L, {
                    let thickness = if let Some(volume) = &layers.volume { volume.thickness } else { 0.0.wide() };
                    let entry = Entry { offset: surface.view.offset(fragment, depth), to_eye, normal: inputs.normal, roughness: inputs.roughness, thickness };
                    laid_over(beyond.seen(surface, &entry, fragment.position()), tone, self.behind, light, passing)
                });
            }
            if self.role == Role::Whole {
                return surface.output(tone.apply(light), inputs.base);
            }
            out_of_line!(L, self.role.output(tone, self.behind, light, passing, surface.output(light, inputs.base).w))
        }

        fn is_lambert(&self) -> bool {
            self.role == Role::Lambert
        }

        fn needs_offset(&self) -> bool {
            self.case == Case::General && self.role.is_lit() && (self.shadow.is_some() || !self.lights.punctual.is_empty())
        }

        fn occlusion<L: Lanes>(&self, depth: Option<FragmentDepth<L>>, fragment: &Fragment<L>) -> Option<Occlusion<L>> {
            let (Some(map), Some(depth)) = (self.occlusion, depth) else { return None };
            Some(out_of_line!(L, move map.at(fragment.position(), depth.0)))
        }

        /// The share of the surround's brightest part to gather, before occlusion.
        fn key<L: Lanes>(&self, place: &Place<L>, occlusion: Option<Occlusion<L>>) -> F32<L> {
            match occlusion {
                Some(occlusion) if self.shadow.is_some() => occlusion.exempt(place.indirect_key),
                _ => place.indirect_key,
            }
        }

        fn place<L: Lanes>(&self, normal: Vec3x<L>, depth: Option<FragmentDepth<L>>, fragment: &Fragment<L>) -> Place<L> {
            if !self.needs_offset() {
                return Place { offset: 0.0.wide(), normal, indirect_key: 1.0.wide() };
            }
            out_of_line!(L, move {
                let offset = self.surface.view.offset(fragment, depth);
                Place { offset, normal, indirect_key: reaching(self.shadow.and_then(|shadows| shadows.surround.as_ref()), offset, normal) }
            })
        }

        /// The share of a lamp's light that no shadow takes.
        fn reaching_from<L: Lanes>(&self, lamp: usize, place: &Place<L>) -> F32<L> {
            reaching(self.shadow.and_then(|shadows| shadows.lamps.get(lamp)), place.offset, place.normal)
        }

        fn under_headlight<L: Lanes>(&self, inputs: &MaterialInputs<L>, to_eye: Vec3x<L>) -> Vec3x<L> {
            let (base, angles) =
                (inputs.base.xyz(), Angles::new(inputs.normal, to_eye, self.surface.view.light.wide()));
            let fresnel = Widen::<Vec3x<L>>::wide(DIELECTRIC_REFLECTANCE)
                .lerp(base, inputs.metallic)
                .lerp(1.0, fifth_power(angles.grazing));
            let reflected = base * (1.0 - fresnel) * ((1.0 - inputs.metallic) * angles.n_dot_l)
                + fresnel * angles.ggx(inputs.roughness);
            reflected * DIRECT + base * (AMBIENT * inputs.occlusion) + inputs.emission
        }

        /// What a white matte surface returns, given what it does of the light from all around.
        fn falling<L: Lanes>(&self, indirect: Vec3x<L>, normal: Vec3x<L>, place: &Place<L>) -> Vec3x<L> {
            let mut sum = indirect + self.lights.ambient;
            for (index, light) in self.lights.punctual.iter().enumerate() {
                let in_range = light.reaches(place.offset);
                if in_range.any() {
                    let (to_light, color) = light.arriving(place.offset);
                    sum = in_range.select(sum + color * (normal.dot(to_light).max(0.0) * self.reaching_from(index, place)), sum);
                }
            }
            sum
        }

        /// The light that leaves any material, and the share of what lies behind that passes through it.
        fn general<L: Lanes>(&self, inputs: &MaterialInputs<L>, layers: &Extensions<L>, point: &Point<L>, depth: Option<FragmentDepth<L>>, to_eye: Vec3x<L>, fragment: &Fragment<L>) -> (Vec3x<L>, Vec3x<L>) {
            let response = out_of_line!(L, Response::new(inputs, layers, inputs.n_dot_v(to_eye)));
            let mut sum = inputs.emission * layers.uncoated;
            if !self.role.is_lit() {
                return (sum, response.passing);
            }
            let plain_normal = self.surface.facing(point.normal.normalize(), fragment);
            let place = self.place(plain_normal, depth, fragment);
            let mut opaque = 1.0 - layers.transmission * (1.0 - inputs.metallic);
            if let Some(translucency) = &layers.translucency {
                let from_behind = out_of_line!(L, {
                    let (normal, place) = (-inputs.normal, self.place(-plain_normal, depth, fragment));
                    self.falling(self.lights.indirect.diffuse(normal, place.indirect_key) * inputs.occlusion, normal, &place)
                });
                sum += translucency.color * from_behind * response.diffuse;
                opaque -= translucency.share * (1.0 - layers.transmission) * (1.0 - inputs.metallic);
            }
            sum += inputs.base.xyz() * (opaque * inputs.occlusion * self.lights.ambient);
            if !matches!(self.lights.indirect, IndirectLight::Dark) {
                let occlusion = self.occlusion(depth, fragment);
                let light = out_of_line!(L, self.indirect(inputs, layers, &response, to_eye, self.key(&place, occlusion)));
                let coat = if let Some(coat) = &layers.coat { coat.weight } else { 0.0.wide() };
                sum += occluded(occlusion, light, response.scattered + response.reflected + coat, inputs.occlusion);
            }
            for (index, light) in self.lights.punctual.iter().enumerate() {
                let in_range = light.reaches(place.offset);
                if in_range.any() {
                    let (to_light, color) = light.arriving(place.offset);
                    let reflected = out_of_line!(L, layered_brdf(inputs, layers, to_eye, to_light));
                    sum = in_range.select(sum + reflected * color * self.reaching_from(index, &place), sum);
                }
            }
            (sum, response.passing)
        }

        /// The light that leaves a material of that which comes from all around, before occlusion.
        fn indirect<L: Lanes>(&self, inputs: &MaterialInputs<L>, layers: &Extensions<L>, response: &Response<L>, to_eye: Vec3x<L>, key: F32<L>) -> Vec3x<L> {
            let (surround, normal) = (&self.lights.indirect, inputs.normal);
            let mut sum = response.scattered * surround.diffuse(normal, key);
            sum += response.reflected * match &layers.anisotropy {
                Some(anisotropy) => out_of_line!(L, anisotropy.reflected(surround, to_eye, key)),
                None => surround.reflected(normal, to_eye, inputs.roughness, key),
            };
            if let Some(coat) = &layers.coat {
                sum += surround.reflected(coat.normal, to_eye, coat.roughness, key) * coat.weight;
            }
            sum
        }
    }

    impl<L: Lanes> Response<L> {
        fn new(inputs: &MaterialInputs<L>, layers: &Extensions<L>, n_dot_v: F32<L>) -> Self {
            let (albedo, base) = (Albedo::new(n_dot_v, inputs.roughness), inputs.base.xyz());
            let (mut dielectric, mut metal) = (albedo.reflected(layers.reflectance) * layers.specular, albedo.reflected(base));
            if let Some(film) = &layers.film {
                let reflected = film.reflectance * albedo.kept(film.reflectance);
                (dielectric, metal) = (dielectric.lerp(reflected, film.weight), metal.lerp(reflected, film.weight));
            }
            let share = (1.0 - inputs.metallic) * (1.0 - dielectric.max_element()) * layers.open;
            let entering = base * share;
            let mut scattered = layers.less_translucency(entering * (1.0 - layers.transmission));
            if let Some(sheen) = &layers.sheen {
                scattered += sheen.color * (sheen.albedo * layers.uncoated);
            }
            let reflected = dielectric.lerp(metal, inputs.metallic) * layers.open;
            Self { scattered, reflected, passing: layers.attenuated(entering * layers.transmission), diffuse: share * (1.0 - layers.transmission) }
        }
    }

    /// What is left of the light that a surface returns from all around, after the frame's occlusion and its map's.
    fn occluded<L: Lanes>(occlusion: Option<Occlusion<L>>, light: Vec3x<L>, albedo: Vec3x<L>, mapped: F32<L>) -> Vec3x<L> {
        if let Some(occlusion) = occlusion { occlusion.apply(light, albedo, mapped) } else { light * mapped }
    }

    fn reaching<L: Lanes>(shadow: Option<&ShadowMap>, offset: Vec3x<L>, normal: Vec3x<L>) -> F32<L> {
        if let Some(shadow) = shadow { shadow.reaching(offset, normal) } else { 1.0.wide() }
    }

    /// The whole material's BRDF, times π and the cosine at the light.
    fn layered_brdf<L: Lanes>(
        inputs: &MaterialInputs<L>,
        layers: &Extensions<L>,
        to_eye: Vec3x<L>,
        to_light: Vec3x<L>,
    ) -> Vec3x<L> {
        let (base, metallic) = (inputs.base.xyz(), inputs.metallic);
        let angles = Angles::new(inputs.normal, to_eye, to_light);
        let weight = fifth_power(angles.grazing);
        let (mut dielectric, mut metal) = (layers.reflectance.lerp(1.0, weight) * layers.specular, base.lerp(1.0, weight));
        if let Some(film) = &layers.film {
            (dielectric, metal) = (dielectric.lerp(film.reflectance, film.weight), metal.lerp(film.reflectance, film.weight));
        }
        let entering = 1.0 - Widen::<Vec3x<L>>::wide(dielectric.max_element()).lerp(metal, metallic);
        let diffuse = base * entering * ((1.0 - metallic) * (1.0 - layers.transmission) * angles.n_dot_l);
        let lobe = match &layers.anisotropy {
            Some(anisotropy) => out_of_line!(L, anisotropy.ggx(to_eye, to_light)),
            None => angles.ggx(inputs.roughness),
        };
        let mut sum = (layers.less_translucency(diffuse) + dielectric.lerp(metal, metallic) * lobe) * layers.open;
        if let Some(sheen) = &layers.sheen {
            sum += sheen.color * (out_of_line!(L, angles.sheen(sheen.roughness)) * layers.uncoated);
        }
        if let Some(coat) = &layers.coat {
            sum += Angles::new(coat.normal, to_eye, to_light).ggx(coat.roughness) * coat.weight;
        }
        sum
    }
);
