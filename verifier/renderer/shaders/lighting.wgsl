// Lights, shadows and glTF's metallic-roughness shading, shared by meshes and shapes.
struct Light {
    shadow_from_world: mat4x4f,  // Directional lights only.
    place: vec4f,                // A position with w = 1, or the way to the light with w = 0.
    radiance: vec4f,             // w is the blur radius in texels.
    shadow: vec4f,               // First layer or -1; a texel in metres (at 1 m from a point); near plane; tan(fov / 2).
}

struct Lighting {
    sky: vec4f,         // w is the number of lights.
    bounce: vec4f,      // w is a shadow texel in UV.
    background: vec4f,
    lights: array<Light, 8>,
}

struct Surface {
    position: vec3f,
    face: vec3f,  // The normal before any normal map.
    normal: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

@group(0) @binding(1) var<uniform> lighting: Lighting;
@group(0) @binding(2) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;

const SPIRAL_TAPS = 10.0;
const GOLDEN_TURN = mat2x2f(-0.737369, 0.675490, -0.675490, -0.737369);

// Clip x, y, depth and face, for a point seen from a point light. The faces match lights.py.
fn cube_lookup(offset: vec3f, near: f32, spread: f32) -> vec4f {
    let reach = abs(offset);
    var turned = offset;
    var face = 0.0;
    if reach.y > reach.x && reach.y >= reach.z {
        turned = offset.yzx;
        face = 2.0;
    } else if reach.z > reach.x && reach.z > reach.y {
        turned = offset.zxy;
        face = 4.0;
    }
    let depth = abs(turned.x);
    let across = vec2f(-sign(turned.x) * turned.y, turned.z) / (depth * spread);
    return vec4f(across, near / depth, face + f32(turned.x < 0.0));
}

fn visibility(light: Light, surface: Surface, to_light: vec3f, range: f32) -> f32 {
    let radius = light.radiance.w;
    // Lifted off the surface by the filter's width, so that the surface does not shade itself.
    let lift = light.shadow.y * range * (surface.face * (1.5 + radius) + to_light);
    let position = surface.position + lift;
    var lookup: vec4f;
    if light.place.w > 0.0 {
        lookup = cube_lookup(position - light.place.xyz, light.shadow.z, light.shadow.w);
    } else {
        lookup = vec4f((light.shadow_from_world * vec4f(position, 1.0)).xyz, 0.0);
    }
    if max(abs(lookup.x), abs(lookup.y)) >= 1.0 {
        return 1.0;
    }
    let uv = lookup.xy * vec2f(0.5, -0.5) + 0.5;
    let layer = i32(light.shadow.x + lookup.w);
    let depth = saturate(lookup.z);
    var arm = vec2f(radius * lighting.bounce.w, 0.0);
    var lit = 0.0;
    var taps = 0.0;
    // Two spirals that each cover the disc. The second is needed only where the first finds an edge.
    loop {
        let offset = arm * sqrt(fract((taps + 0.25 + 0.5 * floor(taps / SPIRAL_TAPS)) / SPIRAL_TAPS));
        lit += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset, layer, depth);
        arm = GOLDEN_TURN * arm;
        taps += 1.0;
        let agreed = taps == SPIRAL_TAPS && (lit == 0.0 || lit == taps);
        if radius == 0.0 || agreed || taps == 2.0 * SPIRAL_TAPS {
            break;
        }
    }
    return lit / taps;
}

fn ambient(direction: vec3f, sharpness: f32) -> vec3f {
    return mix(lighting.bounce.rgb, lighting.sky.rgb, saturate(direction.y * sharpness + 0.5));
}

fn fresnel(head_on: vec3f, grazing: vec3f, cosine: f32) -> vec3f {
    let rest = 1.0 - cosine;
    return mix(head_on, grazing, rest * rest * rest * rest * rest);
}

// Linear light leaving the surface. The specular term is GGX with height-correlated Smith visibility.
fn shade(surface: Surface) -> vec3f {
    let normal = surface.normal;
    let to_eye = towards_eye(surface.position);
    let facing = clamp(dot(normal, to_eye), 1e-3, 1.0);
    let diffuse = surface.color * (1.0 - surface.metallic);
    let head_on = mix(vec3f(0.04), surface.color, surface.metallic);
    let roughness = clamp(surface.roughness, 0.08, 1.0);
    let alpha2 = roughness * roughness * roughness * roughness;

    let sheen = fresnel(head_on, max(head_on, vec3f(1.0 - roughness)), facing);
    let mirrored = ambient(reflect(-to_eye, normal), mix(4.0, 0.5, roughness));
    var total = (diffuse * ambient(normal, 0.5) + sheen * mirrored) * surface.occlusion;

    for (var index = 0; index < i32(at_run_time(lighting.sky.w)); index++) {
        let light = lighting.lights[index];
        let offset = light.place.xyz - surface.position * light.place.w;
        let range = max(length(offset), 1e-9);
        let to_light = offset / range;
        let incidence = saturate(dot(normal, to_light));
        var share = incidence / (range * range);
        if light.shadow.x >= 0.0 && incidence > 0.0 {
            share *= visibility(light, surface, to_light, range);
        }
        let halfway = unit_or(to_light + to_eye, normal);
        let alignment = saturate(dot(normal, halfway));
        let spread = alignment * alignment * (alpha2 - 1.0) + 1.0;
        let masking = incidence * sqrt(facing * facing * (1.0 - alpha2) + alpha2)
            + facing * sqrt(incidence * incidence * (1.0 - alpha2) + alpha2);
        let specular = fresnel(head_on, vec3f(1.0), saturate(dot(to_eye, halfway)))
            * (0.5 * alpha2 / (spread * spread * masking));
        total += (diffuse + specular) * light.radiance.rgb * share;
    }
    return total;
}

fn encode_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear < vec3f(0.0031308));
}

// Leaves colours below the knee as they are, and rolls brighter ones off towards white.
fn tone_map(light: vec3f) -> vec3f {
    let knee = 0.8;
    let color = clamp(light, vec3f(0.0), vec3f(1e4));
    let peak = max(knee, max(color.r, max(color.g, color.b)));
    let mapped = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(mapped), color * (mapped / peak), 1.0 / (1.0 + 0.15 * (peak - mapped)));
}
