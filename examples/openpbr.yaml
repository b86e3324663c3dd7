# Materials in OpenPBR's own terms. Behind: car paint, brushed copper, honey and a soap bubble.
# In front: clay, velvet, jade and a tinted varnish.
camera: {from: [0, 4.2, 9], at: [0, 0.35, 0], fov: 21}
image: {size: [900, 500]}
environment: {type: studio}
materials:
  paint: {base_color: [0.03, 0.25, 0.6], specular_ior: 1.6, coat_weight: 1, coat_roughness: 0.02}
  copper:
    base_metalness: 1
    base_color: [0.93, 0.62, 0.52]
    specular_color: [0.98, 0.95, 0.94]
    specular_roughness_anisotropy: 0.85
  honey:
    specular_roughness: 0
    transmission_weight: 1
    transmission_color: [0.83, 0.4, 0.04]
    transmission_depth: 0.6
    transmission_scatter: 0.15
  bubble:
    specular_roughness: 0
    specular_ior: 1
    transmission_weight: 1
    thin_film_weight: 1
    thin_film_thickness: {type: noise, a: 0.2, b: 0.7, scale: 2}
    geometry_thin_walled: true
  clay: {base_color: [0.6, 0.22, 0.1], base_diffuse_roughness: 1, specular_weight: 0}
  velvet: {base_color: [0.1, 0, 0.02], specular_weight: 0, fuzz_weight: 1, fuzz_color: [0.9, 0.3, 0.4]}
  jade: {subsurface_weight: 1, subsurface_color: [0.2, 0.65, 0.3], subsurface_radius: 0.15, subsurface_radius_scale: [0.5, 1, 0.6]}
  varnish: {base_color: {type: checker, a: 0.8, b: 0.4, scale: 8}, coat_weight: 1, coat_color: [0.9, 0.55, 0.15]}
objects:
  - {type: plane, material: {type: diffuse, color: 0.35}}
  - {type: sphere, center: [-2.1, 0.55, -1], radius: 0.55, material: paint}
  - {type: sphere, center: [-0.7, 0.55, -1], radius: 0.55, material: copper}
  - {type: sphere, center: [0.7, 0.55, -1], radius: 0.55, material: honey}
  - {type: sphere, center: [2.1, 0.55, -1], radius: 0.55, material: bubble}
  - {type: sphere, center: [-2.1, 0.55, 1.2], radius: 0.55, material: clay}
  - {type: sphere, center: [-0.7, 0.55, 1.2], radius: 0.55, material: velvet}
  - {type: sphere, center: [0.7, 0.55, 1.2], radius: 0.55, material: jade}
  - {type: sphere, center: [2.1, 0.55, 1.2], radius: 0.55, material: varnish}
