# Three tassels of hair: blond, red and dark brown. Each is three strands, repeated 768 times.
camera: {from: [0, 1.6, 7], at: [0, 0.95, 0], fov: 22}
image: {size: [900, 500], exposure: 0.7}
environment: {type: sky, sun_elevation: 30, sun_azimuth: -40}
shapes:
  strands:
    type: curves
    basis: bezier
    counts: [4, 4, 4]
    points: [[0.02, 0, 0], [0.02, 1.6, 0], [0.5, 2.3, 0.1], [0.62, 0.9, 0.25],
             [0.03, 0, 0], [0.04, 1.3, 0], [0.4, 2.0, -0.1], [0.5, 0.5, 0],
             [0.01, 0, 0], [0.01, 1.8, 0], [0.2, 2.2, 0.1], [0.45, 1.5, 0.1]]
    radii: [0.002, 0.002, 0.0015, 0.0003, 0.002, 0.002, 0.0015, 0.0003, 0.002, 0.002, 0.0015, 0.0003]
  wisp:
    type: group
    objects:
      - {type: instance, of: strands}
      - {type: instance, of: strands, transform: [{scale: 0.98}, {rotate: [0, 1, 0, 7]}]}
      - {type: instance, of: strands, transform: [{scale: 0.95}, {rotate: [0, 1, 0, 3]}]}
      - {type: instance, of: strands, transform: [{scale: 0.92}, {rotate: [0, 1, 0, 11]}]}
  lock:
    type: group
    objects:
      - {type: instance, of: wisp}
      - {type: instance, of: wisp, transform: [{scale: 0.9}, {rotate: [0, 1, 0, 17]}]}
      - {type: instance, of: wisp, transform: [{scale: [1.1, 0.97, 1.1]}, {rotate: [0, 1, 0, 31]}]}
      - {type: instance, of: wisp, transform: [{scale: 0.8}, {rotate: [0, 1, 0, 23]}]}
  tress:
    type: group
    objects:
      - {type: instance, of: lock}
      - {type: instance, of: lock, transform: [{scale: 0.99}, {rotate: [0, 1, 0, 41]}]}
      - {type: instance, of: lock, transform: [{scale: 0.94}, {rotate: [0, 1, 0, 61]}]}
      - {type: instance, of: lock, transform: [{scale: 0.87}, {rotate: [0, 1, 0, 83]}]}
  third:
    type: group
    objects:
      - {type: instance, of: tress}
      - {type: instance, of: tress, transform: [{scale: 0.97}, {rotate: [0, 1, 0, 101]}]}
      - {type: instance, of: tress, transform: [{scale: 0.93}, {rotate: [0, 1, 0, 199]}]}
  tassel:
    type: group
    objects:
      - {type: instance, of: third}
      - {type: instance, of: third, transform: [{scale: 0.99}, {rotate: [0, 1, 0, 53]}]}
      - {type: instance, of: third, transform: [{scale: 0.96}, {rotate: [0, 1, 0, 137]}]}
      - {type: instance, of: third, transform: [{scale: 0.98}, {rotate: [0, 1, 0, 251]}]}
objects:
  - {type: plane}
  - {type: instance, of: tassel, transform: {translate: [-1.5, 0, 0]}, material: {type: hair, melanin: 0.2}}
  - {type: instance, of: tassel, transform: {translate: [0, 0, 0]}, material: {type: hair, melanin: 0.55, redness: 1}}
  - {type: instance, of: tassel, transform: {translate: [1.5, 0, 0]}, material: {type: hair, melanin: 0.8}}
