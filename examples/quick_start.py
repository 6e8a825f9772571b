"""Remember something, and find it again in other words. The first run fetches the model."""

from wellkept import Memory

with Memory(user="example") as memory:
    memory.remember("Prefers short answers", source="user")
    print(memory.recall("how long should replies be?")[0].text)
