// The shadow pass for meshes.
struct Vertex {
    @location(0) position: vec3f,
    @location(2) uv: vec2f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) cutout: vec3f,  // The base colour's UV, and the vertex's alpha.
}

fn moved(matrix: mat4x4f, vertex: Vertex, extras: Extras, instance: Instance) -> Varyings {
    let uv = slot_uv(material.color_slot, uv_sets(vertex.uv, extras, instance.tint.w));
    let alpha = vertex_color(extras, instance.tint.w).a * material.color.a;
    return Varyings(view.clip_from_world * world_position(matrix, vertex.position), vec3f(uv, alpha));
}

@vertex
fn rigid_vertex(vertex: Vertex, extras: Extras, instance: Instance) -> Varyings {
    return moved(placement(instance), vertex, extras, instance);
}

@vertex
fn skinned_vertex(vertex: Vertex, extras: Extras, influences: Influences, instance: Instance) -> Varyings {
    return moved(skinned(instance, influences), vertex, extras, instance);
}

@fragment
fn fragment(in: Varyings) {
    begin_fragment(in.clip);
    if at_run_time(material.alpha.y) > 0.0 {
        if in.cutout.z * textureSample(color_map, color_sampler, in.cutout.xy).a < material.alpha.y {
            discard;
        }
    }
}
