// Unlit and Lambert shading under the headlight. Each material compiles only what it uses.
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_color;
layout(location = 4) in mat4 world_from_local;
layout(location = 0) uniform mat4 clip_from_world;
out vec3 normal;
out vec2 uv;
out vec4 tint;

void main() {
    gl_Position = clip_from_world * (world_from_local * vec4(position, 1.0));
    normal = mat3(world_from_local) * vertex_normal;
    uv = vertex_uv;
    tint = vertex_color;
}
#else
layout(location = 1) uniform vec3 light;
uniform sampler2D map;
in vec3 normal;
in vec2 uv;
in vec4 tint;
out vec4 color;

void main() {
    color = BASE_COLOR;
    if (MAPPED) color *= texture(map, uv);
    if (TINTED) color *= tint;
    if (CUT_OFF > 0.0 && color.a < CUT_OFF) discard;
    if (LIT) color.rgb *= 0.2 + 0.8 * max(dot(normalize(TWO_SIDED && !gl_FrontFacing ? -normal : normal), light), 0.0);
}
#endif
