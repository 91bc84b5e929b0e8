using System;
using System.Collections.Generic;
using System.Linq;

namespace PaintWar
{
    /// <summary>A move, steer, cast or use, with its fields' names on the wire.</summary>
    sealed class PlayerInput
    {
        public string type, dir, skill;
        public double? x, y;
        public int? slot;
        public long seq;
        public long? tick;
    }

    /// <summary>The server's rules of movement, in the same integers. clients/vectors.json holds them to the game's results.</summary>
    sealed class Motion
    {
        const int TileSize = Avatar.TileSize, Clearance = 150, GridDeadZone = 300;
        /// <summary>How much loose paint a predicted tile may join up.</summary>
        const int MaxJoined = 256;

        public readonly List<Pair> Painted = new List<Pair>();
        /// <summary>The tiles that earlier steps have changed, and those that this one does.</summary>
        readonly Dictionary<Pair, int> changed = new Dictionary<Pair, int>();
        readonly List<KeyValuePair<Pair, int>> edits = new List<KeyValuePair<Pair, int>>();
        readonly Mirror mirror;
        readonly Message welcome;
        readonly Rules rules;
        readonly int level;
        Avatar me;

        public Motion(Mirror mirror, Avatar avatar)
        {
            this.mirror = mirror;
            welcome = mirror.Welcome;
            rules = welcome.rules;
            level = mirror.Gear.ContainsKey(welcome.player) ? mirror.Gear[welcome.player].level : 1;
            me = avatar;
            me.Until = avatar.Until.ToArray();
            me.ReadyAt = avatar.ReadyAt.ToArray();
        }

        public Avatar Current => me;

        IEnumerable<Status> Under => welcome.statuses.Where((status, at) => me.Until[at] > me.Tick);
        bool IsHeld => Under.Any(status => status.speed_factor == 0);
        Level AtLevel => welcome.levels.ElementAtOrDefault(level - 1);
        int OwnPaint => welcome.team * 8 + (int)TileState.Loose;

        public static bool IsFloor(int cell) => cell >= 0 && Cell.State(cell) < TileState.Destroyed;

        /// <summary>The inputs are taken in the last of the ticks.</summary>
        public void RunTo(long tick, IEnumerable<PlayerInput> inputs)
        {
            me.Tick = Math.Max(me.Tick, tick - 256);
            while (me.Tick < tick) Step(me.Tick + 1 == tick ? inputs : Enumerable.Empty<PlayerInput>());
        }

        public void Step(IEnumerable<PlayerInput> inputs)
        {
            me.Tick++;
            PlayerInput cast = null;
            foreach (PlayerInput input in inputs)
            {
                if (input.type == "move") Hold(Pair.Named(input.dir));
                if (input.type == "steer") Steer(new Pair(Thousandths(input.x), Thousandths(input.y)).Within(TileSize));
                if (input.type == "cast" && cast == null && IsReady(input.skill)) cast = input;
            }
            Pair wanted = rules.free_movement ? me.Held.Or(me.Tapped) : me.Speed == 0 && cast != null && !rules.trails ? me.Tapped : Pair.Zero;
            if (rules.free_movement) me.Tapped = Pair.Zero;
            if (!IsHeld) me.Facing = Intended(wanted).Or(me.Facing);
            if (cast != null) Cast(cast);
            if (rules.free_movement) Glide();
            else Walk();
            Commit();
        }

        static int Thousandths(double? axis) => (int)Math.Round((axis ?? 0) * TileSize);

        static int OwnerOf(int cell) => Cell.State(cell) >= TileState.Connected && Cell.State(cell) <= TileState.Loose ? Cell.Team(cell) : 0;

        static bool IsBare(int cell) => cell == 0 || Cell.State(cell) == TileState.Enclosed;

        int CellAt(Pair tile) => changed.ContainsKey(tile) ? changed[tile] : mirror.CellAt(tile.X, tile.Y);

        int BaseAt(Pair tile) =>
            mirror.Bases.FirstOrDefault(it => tile.X >= it.x && tile.X < it.x + it.w && tile.Y >= it.y && tile.Y < it.y + it.h)?.team ?? 0;

        Pair Intended(Pair way) => way * (Under.Any(status => status.reverses) ? -1 : 1);

        void Hold(Pair way)
        {
            bool isSecondTurn = rules.trails && !me.Tapped.IsZero && way.Equals(me.Facing * -1);
            if (!way.Equals(me.Held) && !isSecondTurn) me.Tapped = way.Or(me.Tapped);
            me.Held = way;
            me.Stick = way * TileSize;
        }

        void Steer(Pair pushed)
        {
            if (!rules.free_movement)
            {
                Hold(new Pair(Math.Abs(pushed.X) < GridDeadZone ? 0 : pushed.X, Math.Abs(pushed.Y) < GridDeadZone ? 0 : pushed.Y).Nearest);
                return;
            }
            me.Stick = pushed.Square < rules.dead_zone * rules.dead_zone ? Pair.Zero : pushed;
            me.Held = me.Stick.Nearest;
            me.Tapped = me.Held.Or(me.Tapped);
        }

        int Pace()
        {
            int cell = CellAt(me.Tile), owner = OwnerOf(cell), speed = rules.speed;
            if (owner != 0 && owner != welcome.team) speed = rules.enemy_paint_speed;
            else if (owner != 0 && (Cell.State(cell) == TileState.Connected || rules.trails)) speed = rules.own_paint_speed;
            var factors = new[] { AtLevel?.speed_factor ?? 1000 }.Concat(Under.Select(status => status.speed_factor));
            return factors.Aggregate(speed, (before, factor) => Math.Min(before * factor / 1000, 8000));
        }

        void Walk()
        {
            if (IsHeld || me.Speed > 0 && !IsFloor(CellAt(me.Tile + me.Facing))) me.Speed = me.Progress = 0;
            if (me.Speed == 0 && !IsHeld) SetOff();
            me.Progress += me.Speed;
            if (me.Progress < TileSize) Claim(me.Tile, false);
            while (me.Progress >= TileSize)
            {
                me.Progress -= TileSize;
                Claim(me.Tile + me.Facing, true);
                SetOff();
            }
        }

        void SetOff()
        {
            Pair way = Intended(me.Tapped.Or(me.Held));
            me.Tapped = Pair.Zero;
            if (rules.trails && (way.IsZero || way.Equals(me.Facing * -1))) way = me.Facing;
            me.Facing = way.Or(me.Facing);
            me.Speed = !way.IsZero && IsFloor(CellAt(me.Tile + way)) ? Pace() : 0;
            if (me.Speed == 0) me.Progress = 0;
        }

        Pair FreeStep()
        {
            int speed = Pace();
            Pair stick = Intended(me.Stick), toCentre = me.Offset.Within(speed / 2) * -1;
            if (stick.IsZero) return me.Offset.Square <= rules.settle * rules.settle ? toCentre : Pair.Zero;
            if (Math.Abs(stick.Y) * TileSize <= Math.Abs(stick.X) * rules.lane_assist) return new Pair(Math.Sign(stick.X) * speed, toCentre.Y);
            if (Math.Abs(stick.X) * TileSize <= Math.Abs(stick.Y) * rules.lane_assist) return new Pair(toCentre.X, Math.Sign(stick.Y) * speed);
            long length = (long)Math.Sqrt(stick.Square * 1e6);
            return new Pair((int)(1000L * stick.X * speed / length), (int)(1000L * stick.Y * speed / length));
        }

        void Glide()
        {
            Pair start = me.Tile, step = FreeStep();
            for (int axis = 0; axis < 2; axis++)
            {
                var along = new Pair(1 - axis, axis);
                int from = me.Offset[axis], to = from + step[axis];
                while (true)
                {
                    int sign = Math.Sign(to);
                    Pair next = me.Tile + along * sign;
                    if (!IsFloor(CellAt(next))) to = sign * Math.Min(Math.Min(Math.Abs(to), TileSize / 2), Math.Max(Clearance, sign * from - Clearance));
                    if (Math.Abs(to) <= TileSize / 2) break;
                    from -= sign * TileSize;
                    to -= sign * TileSize;
                    Claim(next, true);
                }
                me.Offset += along * (to - me.Offset[axis]);
            }
            if (me.Tile.Equals(start)) Claim(start, false);
        }

        /// <summary>Puts the avatar on a tile, and paints it as arriving or standing there does.</summary>
        void Claim(Pair tile, bool hasArrived)
        {
            bool isNew = hasArrived && OwnerOf(CellAt(tile)) != welcome.team;
            me.Tile = tile;
            if (rules.trails && isNew) Painted.Add(tile);
            if (rules.trails || Under.Any(status => status.stops_painting)) return;
            if (IsBare(CellAt(tile)) || isNew && rules.walking_takes_enemy_paint) Edit(tile, OwnPaint);
        }

        bool IsReady(string name)
        {
            int at = Array.FindIndex(welcome.skills, skill => skill.name == name);
            return at >= 0 && me.ReadyAt[at] <= me.Tick && !Under.Any(status => status.locks_skills.Contains(name));
        }

        void Cast(PlayerInput cast)
        {
            int position = Array.FindIndex(welcome.skills, it => it.name == cast.skill);
            Skill skill = mirror.AtLevel(welcome.skills[position], level);
            Pair tile = me.Tile, facing = me.Facing;
            var line = Enumerable.Range(1, skill.reach).Select(tiles => tile + facing * tiles).ToList();
            if (skill.effect == "dash") line.TakeWhile(next => IsFloor(CellAt(next))).ToList().ForEach(next => Claim(next, true));
            if (skill.effect == "teleport")
            {
                var open = line.TakeWhile(next => CellAt(next) >= 0 && CellAt(next) != (int)TileState.Wall);
                var landings = open.Where(next => IsFloor(CellAt(next)) && (BaseAt(next) == 0 || BaseAt(next) == welcome.team)).ToList();
                if (landings.Count == 0) return;
                me.Speed = me.Progress = 0;
                Claim(landings.Last(), true);
            }
            var onBoard = line.Where(it => it.X >= 0 && it.X < welcome.width && it.Y >= 0 && it.Y < welcome.height);
            Pair target = cast.x == null || cast.y == null ? onBoard.DefaultIfEmpty(tile).Last() : new Pair((int)cast.x, (int)cast.y);
            for (int at = 0; at < (skill.pattern?.Length ?? 0); at += 2)
            {
                Hit(target + new Pair(-facing.Y, facing.X) * skill.pattern[at] + facing * -skill.pattern[at + 1], skill.effect);
            }
            foreach (SkillStatus dose in welcome.doses.Where(it => it.skill == skill.name))
            {
                int at = Array.FindIndex(welcome.statuses, status => status.name == dose.status);
                if (me.Until[at] <= me.Tick) me.Until[at] = me.Tick + dose.ticks;
            }
            me.ReadyAt[position] = me.Tick + Math.Max((long)skill.cooldown_ticks * (AtLevel?.cooldown_factor ?? 1000) / 1000, 1);
        }

        void Hit(Pair tile, string effect)
        {
            int cell = CellAt(tile);
            bool isEnemy = OwnerOf(cell) != 0 && OwnerOf(cell) != welcome.team;
            if (effect == "hit" && cell == (int)TileState.Obstacle || (effect == "hit" || effect == "erase") && isEnemy) Edit(tile, 0);
            else if ((effect == "hit" || effect == "paint") && (isEnemy || IsBare(cell))) Edit(tile, OwnPaint);
            else if (effect == "destroy" && IsFloor(cell)) Edit(tile, (int)TileState.Destroyed);
            else if (effect == "block" && IsFloor(cell)) Edit(tile, (int)TileState.Obstacle);
            else if (effect == "mend" && cell == (int)TileState.Destroyed) Edit(tile, 0);
        }

        void Edit(Pair tile, int cell) => edits.Add(new KeyValuePair<Pair, int>(tile, cell));

        /// <summary>Makes the tick's edits, and connects the paint that they join to the team's own.</summary>
        void Commit()
        {
            int connected = welcome.team * 8 + (int)TileState.Connected;
            var joining = new Stack<Pair>();
            foreach (var edit in edits)
            {
                bool paints = edit.Value == OwnPaint;
                if (BaseAt(edit.Key) != 0 || paints && changed.ContainsKey(edit.Key) && !IsFloor(changed[edit.Key])) continue;
                changed[edit.Key] = edit.Value;
                if (paints) Painted.Add(edit.Key);
                joining.Push(edit.Key);
            }
            edits.Clear();
            for (int left = MaxJoined; joining.Count > 0 && left > 0;)
            {
                Pair tile = joining.Pop();
                if (OwnerOf(CellAt(tile)) != welcome.team || CellAt(tile) == connected) continue;
                if (!Pair.Ways.Any(way => CellAt(tile + way) == connected)) continue;
                changed[tile] = connected;
                foreach (Pair way in Pair.Ways) joining.Push(tile + way);
                left--;
            }
        }
    }
}
