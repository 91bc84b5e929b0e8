// The signatures of the few parts of Unity that the package uses, so that its Unity-only code is compiled. None runs.
namespace UnityEngine
{
    public class MonoBehaviour { public T GetComponent<T>() => default(T); }
    public class Renderer { public Material material; }
    public class Material { public Texture2D mainTexture; }
    public enum FilterMode { Point }
    public static class JsonUtility { public static T FromJson<T>(string json) => default(T); }
    public static class Debug { public static void Log(object message) { } }

    public struct Color
    {
        public static Color white => default(Color);
        public static Color HSVToRGB(float hue, float saturation, float value) => default(Color);
    }

    public class Texture2D
    {
        public FilterMode filterMode;
        public Texture2D(int width, int height) { }
        public void SetPixel(int x, int y, Color color) { }
        public void Apply() { }
    }

    public static class Input
    {
        public static float GetAxisRaw(string axis) => 0;
        public static bool GetButtonDown(string button) => false;
    }
}
