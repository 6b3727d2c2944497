//! Orders the nodes so that parents come first, and finds those that the chosen scene draws.

use super::convert_each;
use super::schema::Document;

/// Lists called "by node" are indexed as the file's nodes are.
pub struct Hierarchy {
    /// The file's nodes, depth first, starting with the chosen scene's.
    pub order: Vec<usize>,
    /// By node, its place in `order`.
    pub places: Vec<usize>,
    /// By node, its parent.
    pub parents: Vec<Option<usize>>,
    /// By node, whether the scene reaches it and nothing hides it.
    pub shown: Vec<bool>,
    /// The file's meshes that shown nodes place, in ascending order.
    pub meshes: Vec<usize>,
}

impl Hierarchy {
    pub fn new(document: &Document) -> Result<Self, String> {
        let nodes = &document.nodes;
        let parents = parents(document)?;
        let roots = || (0..nodes.len()).filter(|&node| parents[node].is_none());
        let listed = chosen_scene(document)?.unwrap_or_else(|| roots().collect());
        let mut shown = vec![false; nodes.len()];
        listed.iter().for_each(|&node| shown[node] = true);

        const UNPLACED: usize = usize::MAX;
        let (mut order, mut places) = (Vec::with_capacity(nodes.len()), vec![UNPLACED; nodes.len()]);
        let mut hidden = vec![false; nodes.len()];
        let mut pending: Vec<_> = listed.into_iter().filter(|&node| parents[node].is_none()).chain(roots()).collect();
        pending.reverse();
        while let Some(node) = pending.pop() {
            if places[node] != UNPLACED {
                continue;
            }
            places[node] = order.len();
            order.push(node);
            let inherited = |flags: &[bool]| parents[node].is_some_and(|parent| flags[parent]);
            let invisible = nodes[node].extensions.as_ref().is_some_and(|e| e.visibility.visible == Some(false));
            hidden[node] = invisible || inherited(&hidden);
            shown[node] = !hidden[node] && (shown[node] || inherited(&shown));
            pending.extend(nodes[node].children.iter().rev().map(|child| child.0));
        }
        if let Some(node) = places.iter().position(|&place| place == UNPLACED) {
            return Err(format!("nodes[{node}]: its ancestors form a cycle"));
        }

        let placed = convert_each("nodes", nodes, |index, node| {
            document.meshes.checked(node.mesh.filter(|_| shown[index]), "mesh")
        })?;
        let mut meshes: Vec<_> = placed.into_iter().flatten().collect();
        meshes.sort_unstable();
        meshes.dedup();
        Ok(Self { order, places, parents, shown, meshes })
    }
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>, String> {
    let mut parents = vec![None; document.nodes.len()];
    convert_each("nodes", &document.nodes, |parent, node| {
        for &child in node.children.iter() {
            document.nodes.item(child, "node")?;
            if let Some(other) = parents[child.0].replace(parent).filter(|&other| other != parent) {
                return Err(format!("its child nodes[{}] is also a child of nodes[{other}]", child.0));
            }
        }
        Ok(())
    })?;
    Ok(parents)
}

/// The nodes that the default scene, or else the first, lists. `None` if the file has no scenes.
fn chosen_scene(document: &Document) -> Result<Option<Vec<usize>>, String> {
    if document.scenes.is_empty() {
        return Ok(None);
    }
    let index = document.scene.unwrap_or_default();
    let scene = document.scenes.item(index, "scene")?;
    let node =
        |&node| document.nodes.item(node, "node").map(|_| node.0).map_err(|e| format!("scenes[{}]: {e}", index.0));
    scene.nodes.iter().map(node).collect::<Result<_, _>>().map(Some)
}
