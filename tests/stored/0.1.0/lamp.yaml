image: {size: [32, 16]}
camera: {from: [0, 1, 5], at: [0, 0.5, 0], fov: 35}
environment: {type: constant, color: 0.2}
objects:
  - {type: sphere, radius: 0.8, material: {type: diffuse, color: {path: paint.ppm}}}
  - {type: sphere, center: [1.8, 1, 0], radius: 0.4, material: {type: diffuse, emission: 30}}
