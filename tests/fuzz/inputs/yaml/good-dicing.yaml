environment: constant
camera: {from: [0, 1, 4]}
render: {dicing_rate: 0.5, dicing_budget: 500}
objects:
  - type: mesh
    subdivision: catmull-clark
    positions: [[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1], [0, 2, 0]]
    counts: [4, 3, 3, 3]
    corners: [3, 2, 1, 0, 0, 1, 4, 1, 2, 4, 2, 3, 4]
    uvs: [[0, 0], [1, 0], [0, 1]]
    uv_corners: [0, 1, 2, 0, 0, 1, 2, 0, 1, 2, 0, 1, 2]
    faces: [0, 1, 3]
    creases: [[0, 1]]
    crease_sharpness: [1.5]
    sharp_vertices: [4]
    displacement: {type: noise}
  - {type: box, displacement: {type: checker, scale: 2}, edge_length: 0.6}
