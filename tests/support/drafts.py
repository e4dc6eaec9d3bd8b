"""A model-written 鹧鸪天 that conforms and is no copy, and the same with one wrong tone."""

SOUND = (
    "冻笔闲抛懒校书。忽思溪北故人居。篙敲薄玉冰初裂，篷压轻绵火渐疏。\n"
    "村犬吠，竹门虚。披衣一笑问何如。地炉芋熟茶声细，话到邻鸡雪满锄。"
)
OFF_TONE = SOUND.replace("篙敲", "篙破")
