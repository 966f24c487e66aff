// The shadow pass for shapes.
@fragment
fn fragment(in: Screen) -> @builtin(frag_depth) f32 {
    let hit = trace(in);
    if !hit.found {
        discard;
    }
    return hit.depth;
}
