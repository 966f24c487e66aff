// Sphere tracing of one shape. shapes.py packs it.
// Every solid but the plane is a rounded box in a frame of its own: a sphere's has no extent, a capsule's only one.
struct Solid {
    x: vec4f,  // The rows of the matrix into that frame. A plane is the half-space below y = 0.
    y: vec4f,
    z: vec4f,
    extent: vec4f,  // Half the inner box; w is the rounding, or -1 for a plane.
}

struct Shape {
    color: vec4f,     // w is the roughness.
    emission: vec4f,  // w is metallic.
    low: vec4f,       // The box to march through; w is the number of solids, or 0 for a lone plane.
    high: vec4f,      // w is the blend distance.
    fade: vec4f,      // The centre and 1 / distance of its fading.
    plane: vec4f,     // The equation of its one plane. Otherwise 0, 0, 0, 1, which no ray meets.
    solids: array<Solid, 16>,
}

@group(1) @binding(0) var<uniform> shape: Shape;

const MAX_STEPS = 160;

struct Hit {
    found: bool,
    position: vec3f,
    normal: vec3f,
    depth: f32,
}

// The direction away from the surface, and the signed distance.
fn solid_field(solid: Solid, point: vec3f) -> vec4f {
    let world = vec4f(point, 1.0);
    let local = vec3f(dot(solid.x, world), dot(solid.y, world), dot(solid.z, world));
    let beyond = abs(local) - solid.extent.xyz;
    let outside = max(beyond, vec3f(0.0));
    let nearest = max(beyond.x, max(beyond.y, beyond.z));
    let gap = length(outside);
    let way = select(step(vec3f(nearest), beyond), outside / gap, gap > 0.0) * sign(local);
    let outward = mat3x3f(solid.x.xyz, solid.y.xyz, solid.z.xyz) * way;
    let rounded = vec4f(outward, gap + min(nearest, 0.0) - solid.extent.w);
    return select(rounded, vec4f(solid.y.xyz, local.y), solid.extent.w < 0.0);
}

// The quadratic smooth minimum, whose gradient is the same mix of the two gradients.
fn field(point: vec3f) -> vec4f {
    let blend = max(shape.high.w, 1e-20);
    var nearest = solid_field(shape.solids[0], point);
    for (var index = 1; index < i32(at_run_time(shape.low.w)); index++) {
        let other = solid_field(shape.solids[index], point);
        let share = saturate(0.5 + 0.5 * (nearest.w - other.w) / blend);
        nearest = nearest * (1.0 - share) + other * share;
        nearest.w -= blend * share * (1.0 - share);
    }
    return nearest;
}

fn trace(screen: Screen) -> Hit {
    begin_fragment(screen.clip);
    let ndc = screen.ndc;
    let across = view.right.xyz * ndc.x + view.up.xyz * ndc.y;
    let origin = view.eye.xyz + across * view.eye.w;
    let direction = normalize(view.forward.xyz + across * (1.0 - view.eye.w));
    let pixel = 2.0 * length(view.up.xyz) / view.up.w;

    let inverse = 1.0 / select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
    let to_low = (shape.low.xyz - origin) * inverse;
    let to_high = (shape.high.xyz - origin) * inverse;
    let entries = min(to_low, to_high);
    let exits = max(to_low, to_high);
    var travelled = max(0.0, max(entries.x, max(entries.y, entries.z)));

    // A plane is met directly, since a march would crawl towards its horizon. From beneath it nothing is seen.
    let height = dot(shape.plane, vec4f(origin, 1.0));
    let approach = -dot(shape.plane.xyz, direction);
    let meets_plane = approach > 1e-9 && height > 0.0;
    let to_plane = select(1e30, height / approach, meets_plane);
    let last = select(-1.0, min(to_plane, min(exits.x, min(exits.y, exits.z))), height > 0.0 && shape.low.w > 0.0);

    var found = false;
    var normal = vec3f(0.0);
    for (var count = 0; count < MAX_STEPS && travelled <= last; count++) {
        let here = field(origin + direction * travelled);
        normal = here.xyz;
        found = here.w < 0.1 * pixel * mix(travelled, 1.0, view.eye.w);
        if found {
            break;
        }
        // Only a ray that grazes a surface runs out of steps.
        found = count == MAX_STEPS - 1 && !meets_plane && dot(normal, direction) < 0.0;
        travelled += here.w;
    }
    if !found && meets_plane {
        found = true;
        travelled = to_plane;
        normal = shape.plane.xyz;
    }
    let position = origin + direction * travelled;
    let clip = view.clip_from_world * vec4f(position, 1.0);
    return Hit(found && travelled > 0.0, position, unit_or(normal, -direction), saturate(clip.z / clip.w));
}

struct Screen {
    @builtin(position) clip: vec4f,
    @location(0) ndc: vec2f,
}

// One triangle over the whole frame; a scissor rectangle keeps it to the shape's bounds.
@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> Screen {
    let ndc = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(ndc, 0.5, 1.0), ndc);
}
