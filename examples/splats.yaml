# Gaussian splats among solid things: they show in the mirror and through the glass, and cast shadows.
camera: {from: [0, 2.2, 7], at: [0, 0.8, 0], fov: 26}
image: {size: [900, 500]}
environment: {type: constant, color: [0.4, 0.5, 0.7]}
lights:
  - {type: sun, from: [-1, 3, 2], irradiance: 2}
objects:
  - {type: plane, material: {type: diffuse, color: {type: checker, a: 0.2, b: 0.3}}}
  - {type: sphere, center: [-1.8, 0.7, -0.3], radius: 0.7, material: {type: metal}}
  - {type: sphere, center: [0.65, 0.5, 1.5], radius: 0.5, material: {type: glass}}
  - type: splats
    centers: [[0, 0.55, 0], [0, 1.3, 0.1], [0.4, 1.3, 0], [-0.4, 1.3, 0], [0, 1.7, 0], [0.22, 0.6, 0]]
    scales: [[0.02, 0.25, 0.02], [0.08, 0.08, 0.08], [0.17, 0.08, 0.02], [0.17, 0.08, 0.02],
             [0.08, 0.17, 0.02], [0.12, 0.04, 0.01]]
    rotations: [[0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0.3, 1]]
    colors: [[0.1, 0.5, 0.1], [1, 0.8, 0], [0.9, 0.1, 0.3], [0.9, 0.1, 0.3], [0.9, 0.1, 0.3],
             [0.2, 0.6, 0.1]]
