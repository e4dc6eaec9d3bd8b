# Your own allusions. Only `forms` is required.
凿壁偷光:
  forms: [凿壁, 偷光, 匡衡]
  source: 《西京杂记》
  story: 匡衡家贫无烛，凿穿墙壁，借邻家的灯光读书。
  meaning: 在困苦中勤学
  people: [匡衡]
  themes: [读书, 停电]
  mood: 感慨
