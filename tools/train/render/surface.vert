#version 330

uniform mat4 projection;

in vec3 in_point_cm, in_normal, in_rest_cm;
in vec4 in_light, in_anatomy;
in float in_material;

// Centroid sampling keeps edge pixels from extrapolating beyond their triangle.
centroid out vec3 point_cm, normal, rest_cm;
centroid out vec4 light, anatomy;
flat out float material, corner_y_cm;

void main() {
    point_cm = in_point_cm;
    normal = in_normal;
    rest_cm = in_rest_cm;
    light = in_light;
    anatomy = in_anatomy;
    material = in_material;
    corner_y_cm = in_rest_cm.y;
    gl_Position = projection * vec4(in_point_cm, 1.0);
}
