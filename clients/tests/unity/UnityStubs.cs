// The signatures of the few parts of Unity that the package uses, so that its Unity-only code is compiled. None runs.
namespace UnityEngine
{
    public enum KeyCode { Space, UpArrow, DownArrow, RightArrow, LeftArrow }
    public enum PrimitiveType { Sphere }
    public struct Vector3 { public Vector3(float x, float y, float z) { } }
    public class Transform { public Vector3 localPosition, localScale; public void SetParent(Transform parent, bool worldPositionStays) { } }
    public class MonoBehaviour { public Transform transform; public T GetComponent<T>() => default(T); }
    public class Renderer { public Material material; }
    public class Material { public Texture2D mainTexture; }
    public enum FilterMode { Point }
    public static class JsonUtility { public static T FromJson<T>(string json) => default(T); }
    public static class Debug { public static void Log(object message) { } }

    public struct Color
    {
        public static Color HSVToRGB(float hue, float saturation, float value) => default(Color);
    }

    public class Texture2D
    {
        public FilterMode filterMode;
        public Texture2D(int width, int height) { }
        public void SetPixel(int x, int y, Color color) { }
        public void Apply() { }
    }

    public class GameObject
    {
        public Transform transform;
        public static GameObject CreatePrimitive(PrimitiveType type) => null;
        public void SetActive(bool value) { }
    }

    public static class Input
    {
        public static bool GetKey(KeyCode key) => false;
        public static bool GetKeyDown(KeyCode key) => false;
    }
}

namespace UnityEngine.InputSystem
{
    public enum Key { Space, LeftArrow, RightArrow, UpArrow, DownArrow }
    public class KeyControl { public bool isPressed, wasPressedThisFrame; }
    public class Keyboard { public static Keyboard current; public KeyControl this[Key key] => null; }
}
