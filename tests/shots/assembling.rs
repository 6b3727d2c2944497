use rastrum::glam::{DMat4, DVec3};
use rastrum::render::{FrameLayers, PreparedScene, Renderer, Shot};
use rastrum::scene::{Material, Member, Scene};

use crate::{add_strip, row_of_four};

#[test]
fn members_share_meshes_take_ids_and_move() {
    let mut model = Scene::default();
    add_strip(&mut model, [0.0, 1.0], 0.0, Material::default());
    let at = |x: f64| DMat4::from_translation(DVec3::X * x);
    let members =
        [(0.0, None), (1.0, Some(1)), (2.0, None)].map(|(x, id)| Member { model: &model, world_from_model: at(x), id });
    let (scene, carriers) = Scene::assemble(&members);
    assert_eq!((scene.meshes.len(), scene.part_ids()), (1, vec![2, 1, 3]));

    let (settings, prepared) = (row_of_four(), PreparedScene::new(scene, 1).unwrap());
    let moved = prepared.with_nodes_moved(vec![(carriers[0], at(3.0))]).unwrap();
    let mut renderer = Renderer::new(settings.raster).unwrap();
    for (prepared, ids) in [(moved, [0, 1, 3, 2]), (prepared, [2, 1, 3, 0])] {
        let (mut shot, layers) =
            (Shot::from_prepared(prepared, &settings).unwrap(), FrameLayers { ids: true, ..FrameLayers::COLOR });
        assert_eq!(shot.draw(0, &mut renderer, layers).unwrap().ids, ids);
    }
}
