using PaintWar;
using UnityEngine;

/// <summary>Put this on a Quad. It joins a match, draws the board on the quad, and steers with the arrow keys.</summary>
public class TerritorySample : MonoBehaviour
{
    public string url = "ws://127.0.0.1:7878";
    public string preset = "classic";
    public string playerName = "Unity";

    Client client;
    Texture2D texture;
    string held = "stop";

    void Start()
    {
        client = new Client(url, FirstMessage.Join(preset, playerName));
        client.Welcomed += welcome => held = "stop";
        client.Snapshot += (snapshot, rewound) => Draw();
        client.Ticked += tick => Draw();
        client.Ended += end => Debug.Log(end.winner == client.Mirror.Welcome.team ? "You win" : "Team " + end.winner + " wins");
        client.Closed += (code, refusal) => Debug.Log("Closed with " + code + " " + refusal?.message);
    }

    void Update()
    {
        client.Poll();
        if (client.Mirror.Phase == "lobby" || client.IsClosed) return;
        float across = Input.GetAxisRaw("Horizontal"), up = Input.GetAxisRaw("Vertical");
        string dir = across < 0 ? "left" : across > 0 ? "right" : up > 0 ? "up" : up < 0 ? "down" : "stop";
        if (dir != held) client.Move(held = dir);
        if (Input.GetButtonDown("Jump") && client.Mirror.Welcome.skills.Length > 0) client.Cast(client.Mirror.Welcome.skills[0].name);
    }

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
        foreach (Player player in client.Mirror.Players.Values) texture.SetPixel(player.x, view.h - 1 - player.y, Color.white);
        texture.Apply();
    }

    static Color ColourOf(int cell)
    {
        if (Cell.Team(cell) == 0) return Color.HSVToRGB(0, 0, Cell.State(cell) >= TileState.Wall ? 0.5f : 0.1f);
        return Color.HSVToRGB(Cell.Team(cell) * 0.382f % 1, 0.7f, Cell.State(cell) == TileState.Connected ? 1 : 0.45f);
    }
}
