using System.Collections.Generic;
using PaintWar;
using UnityEngine;
#if ENABLE_INPUT_SYSTEM
using UnityEngine.InputSystem;
#endif

/// <summary>Put this on a Quad. It joins a match, draws the board on the quad, and steers with the arrow keys.</summary>
public class TerritorySample : MonoBehaviour
{
    public string url = "ws://127.0.0.1:7878";
    public string preset = "classic";
    public string playerName = "Unity";

    readonly Dictionary<int, GameObject> avatars = new Dictionary<int, GameObject>();
    Client client;
    Texture2D texture;
    string held = "stop";
    bool hasBoard;

    void Start()
    {
        client = new Client(url, FirstMessage.Join(preset, playerName)) { Predict = true };
        client.Welcomed += welcome => held = "stop";
        client.Snapshot += (snapshot, rewound) => hasBoard = true;
        client.Ended += end => Debug.Log(end.winner == client.Mirror.Welcome.team ? "You win" : "Team " + end.winner + " wins");
        client.Closed += (code, refusal) => Debug.Log("Closed with " + code + " " + refusal?.message);
    }

    void Update()
    {
        client.Poll();
        if (hasBoard) Draw();
        if (client.Mirror.Phase == "lobby" || client.IsClosed) return;
        if (Direction() != held) client.Move(held = Direction());
        if (WantsToCast() && client.Mirror.Welcome.skills.Length > 0) client.Cast(client.Mirror.Welcome.skills[0].name);
    }

    static string Direction() => Holds(Arrow.Left) ? "left" : Holds(Arrow.Right) ? "right" : Holds(Arrow.Up) ? "up" : Holds(Arrow.Down) ? "down" : "stop";

    // A project has the Input System package, or the old Input Manager, or both.
#if ENABLE_INPUT_SYSTEM
    enum Arrow { Left = Key.LeftArrow, Right = Key.RightArrow, Up = Key.UpArrow, Down = Key.DownArrow }

    static bool Holds(Arrow arrow) => Keyboard.current != null && Keyboard.current[(Key)arrow].isPressed;

    static bool WantsToCast() => Keyboard.current != null && Keyboard.current[Key.Space].wasPressedThisFrame;
#else
    enum Arrow { Left = KeyCode.LeftArrow, Right = KeyCode.RightArrow, Up = KeyCode.UpArrow, Down = KeyCode.DownArrow }

    static bool Holds(Arrow arrow) => Input.GetKey((KeyCode)arrow);

    static bool WantsToCast() => Input.GetKeyDown(KeyCode.Space);
#endif

    void OnApplicationPause(bool paused) => client?.SetPaused(paused);

    void OnDestroy() => client?.Leave();

    void Draw()
    {
        Area view = client.Mirror.View;
        if (texture == null)
        {
            texture = new Texture2D(view.w, view.h) { filterMode = FilterMode.Point };
            GetComponent<Renderer>().material.mainTexture = texture;
        }
        // A texture's rows run upwards, and the board's downwards.
        for (int y = 0; y < view.h; y++)
        {
            for (int x = 0; x < view.w; x++) texture.SetPixel(x, view.h - 1 - y, ColourOf(client.Mirror.CellAt(x, y)));
        }
        texture.Apply();
        var positions = client.Positions();
        foreach (var entry in avatars) entry.Value.SetActive(positions.ContainsKey(entry.Key));
        foreach (var entry in positions)
        {
            if (!avatars.ContainsKey(entry.Key)) avatars[entry.Key] = GameObject.CreatePrimitive(PrimitiveType.Sphere);
            Transform avatar = avatars[entry.Key].transform;
            avatar.SetParent(transform, false);
            avatar.localScale = new Vector3(1f / view.w, 1f / view.h, 0.01f);
            avatar.localPosition = new Vector3((float)(entry.Value.X + 0.5) / view.w - 0.5f, 0.5f - (float)(entry.Value.Y + 0.5) / view.h, 0);
        }
    }

    static Color ColourOf(int cell)
    {
        if (Cell.Team(cell) == 0) return Color.HSVToRGB(0, 0, Cell.State(cell) >= TileState.Wall ? 0.5f : 0.1f);
        return Color.HSVToRGB(Cell.Team(cell) * 0.382f % 1, 0.7f, Cell.State(cell) == TileState.Connected ? 1 : 0.45f);
    }
}
