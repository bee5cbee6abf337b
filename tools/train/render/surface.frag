#version 330
// Paints and lights skin and clothes. The meshes have no textures, so all detail is procedural.

uniform sampler3D grain;
uniform vec3 lamp_direction, lamp_colour, grain_offset;
uniform vec3 back_colour, palm_colour, nail_colour, glove_colour, metal_colour;
uniform vec3 strap_colour, cloth_colour, print_colour;
uniform float crease_depth, mottle, gloss, gloved, ring_digit, pattern, pattern_cm, palm_cm;

centroid in vec3 point_cm, normal, rest_cm;
// rgb: irradiance from the room. a: the share of the lamp that is not hidden.
centroid in vec4 light;
// x: 1 on the back and -1 on the palm. y: joints passed, from 0 at the knuckle to 3 at the tip.
// z: the digit, from 0 at the thumb. w: 1 on a digit and 0 on the palm.
centroid in vec4 anatomy;
flat in float material;  // skin, cloth or watch
flat in float corner_y_cm;

layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 hand;

float line(float offset, float width) {
    return 1.0 - smoothstep(0.0, width, abs(offset));
}

// The heart, head and life lines, and the wrist crease.
float palm_lines() {
    vec2 p = rest_cm.xy / palm_cm + 0.06 * (grain_offset.xy - 0.5);
    float heart = line(p.y - 0.76 - 0.2 * p.x - 0.5 * p.x * p.x, 0.022) * step(p.x, 0.15);
    float head = line(p.y - 0.63 - 0.45 * p.x + 0.3 * p.x * p.x, 0.02) * step(-0.3, p.x);
    float life = line(length((p - vec2(0.36, 0.3)) * vec2(1.2, 1.0)) - 0.44, 0.024);
    return max(max(heart, head), max(life, 0.6 * line(p.y, 0.02))) * step(-0.03, p.y);
}

vec3 skin(vec3 coarse, vec3 fine, inout float shine) {
    float backness = anatomy.x, along = anatomy.y, on_digit = smoothstep(0.3, 0.7, anatomy.w);
    float front = 1.0 - smoothstep(-0.45, 0.25, backness);
    float pale = front * mix(0.3, 1.0, smoothstep(-3.0, 1.0, rest_cm.y));
    vec3 albedo = mix(back_colour, palm_colour, pale);
    albedo *= 1.0 + mottle * (coarse.x * vec3(0.5, 1.0, 1.0) + 0.5 * coarse.y + 0.45 * fine.x);

    float joint = along - clamp(round(along), 0.0, 2.0);
    float knuckle = line(joint, 0.35) * anatomy.w * (1.0 - front) * (0.7 + 0.3 * sin(joint * 45.0));
    float folds = max(line(joint, 0.08) * step(0.5, along), line(along - 0.45, 0.06));
    float crease = front * mix(palm_lines(), folds, on_digit);
    float vein = line(coarse.z, 0.1) * (1.0 - on_digit) * (1.0 - front);
    vec3 darkening = vec3(0.8, 1.1, 1.15) * max(crease, knuckle) + vec3(0.3, 0.2, 0.15) * vein;
    albedo *= 1.0 - crease_depth * darkening;
    albedo *= mix(vec3(1.0), vec3(1.03, 0.88, 0.88), smoothstep(2.0, 3.0, along) * on_digit);

    float nail = smoothstep(2.42, 2.52, along) * smoothstep(0.45, 0.65, backness) * on_digit;
    float ring = step(abs(anatomy.z - ring_digit), 0.1) * step(abs(along - 0.66), 0.08) * on_digit;
    albedo = mix(mix(albedo, nail_colour, nail), metal_colour, ring);
    shine = gloss * (1.0 + fine.y + nail) + ring;
    float glove = gloved * step(-3.0 * grain_offset.z - 0.5, rest_cm.y);
    return mix(albedo, glove_colour * (1.0 + 0.4 * fine.x + 0.2 * coarse.x), glove);
}

vec3 cloth(vec3 coarse, vec3 fine) {
    vec2 weave = vec2(rest_cm.y, rest_cm.x + 0.5 * rest_cm.z) / pattern_cm;
    vec2 stripes = smoothstep(0.2, 0.3, abs(fract(weave) - 0.5));
    float ink = pattern < 0.5 ? 0.0
              : pattern < 1.5 ? stripes.x
              : pattern < 2.5 ? stripes.y
              : pattern < 3.5 ? 0.5 * (stripes.x + stripes.y)
              : smoothstep(0.0, 0.08, coarse.z);
    return mix(cloth_colour, print_colour, ink) * (1.0 + mottle * (1.5 * fine.x + coarse.x));
}

void main() {
    vec3 coarse = texture(grain, rest_cm / 45.0 + grain_offset).xyz - 0.5;
    vec3 fine = texture(grain, rest_cm.yzx / 7.0 + grain_offset).xyz - 0.5;
    float shine = 0.0;
    bool is_skin = material < 0.5;
    vec3 albedo = skin(coarse, fine, shine);
    if (!is_skin) {
        albedo = material < 1.5 ? cloth(coarse, fine) : strap_colour;
        shine = material < 1.5 ? 0.01 : 0.6;
    }

    vec3 n = normalize(normal + mottle * (0.3 * fine + 0.35 * coarse));
    vec3 eye = normalize(-point_cm);
    // Red light travels furthest under the skin, so it wraps further into the shade.
    vec3 wrap = is_skin && gloved < 0.5 ? vec3(0.4, 0.2, 0.15) : vec3(0.1);
    float facing = dot(n, lamp_direction);
    vec3 lamp = lamp_colour * light.a;
    vec3 diffuse = light.rgb + lamp * max((facing + wrap) / (1.0 + wrap), 0.0);
    float grazing = pow(1.0 - clamp(dot(n, eye), 0.0, 1.0), 3.0);
    float highlight = pow(max(dot(n, normalize(eye + lamp_direction)), 0.0), 24.0);
    vec3 sheen = lamp * smoothstep(-0.1, 0.3, facing) * (highlight + 2.0 * grazing);
    vec3 radiance = albedo * diffuse + shine * (0.7 * sheen + light.rgb * (0.05 + 0.6 * grazing));

    colour = vec4(pow(clamp(radiance, 0.0, 1.0), vec3(1.0 / 2.2)).bgr, 1.0);
    // Interpolation can overshoot on the long, thin triangles of the arm; a corner cannot.
    hand = vec4(is_skin && rest_cm.y > 0.0 && corner_y_cm > -5.0);
}
