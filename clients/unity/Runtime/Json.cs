using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text;

namespace PaintWar
{
    /// <summary>
    /// Inside Unity, messages are read by JsonUtility. Elsewhere they are read here, within the same limits: public
    /// fields, arrays, strings, numbers and booleans. Writing is always done here, since JsonUtility cannot leave a
    /// null field out.
    /// </summary>
    public static class Json
    {
        public static T Read<T>(string text)
        {
#if UNITY_5_3_OR_NEWER
            return UnityEngine.JsonUtility.FromJson<T>(text);
#else
            return (T)new Reader(text).Value(typeof(T));
#endif
        }

        /// <summary>A value that is JSON already.</summary>
        internal sealed class Written
        {
            public readonly string Text;

            public Written(string text)
            {
                Text = text;
            }
        }

        public static string Write(object value)
        {
            if (value is Written) return ((Written)value).Text;
            if (value is Edit) return ((Edit)value).ToJson();
            if (value is string) return Quote((string)value);
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is IFormattable) return ((IFormattable)value).ToString(null, CultureInfo.InvariantCulture);
            if (value is IEnumerable) return "[" + string.Join(",", ((IEnumerable)value).Cast<object>().Select(Write)) + "]";
            var fields = value.GetType().GetFields(BindingFlags.Public | BindingFlags.Instance);
            return Object(fields.SelectMany(field => new[] { field.Name, field.GetValue(value) }).ToArray());
        }

        /// <summary>An object from keys and values in turn. A null value is left out.</summary>
        internal static string Object(params object[] pairs)
        {
            var members = Enumerable.Range(0, pairs.Length / 2).Where(n => pairs[2 * n + 1] != null);
            return "{" + string.Join(",", members.Select(n => Write(pairs[2 * n]) + ":" + Write(pairs[2 * n + 1]))) + "}";
        }

        static string Quote(string text) =>
            "\"" + string.Concat(text.Select(c => c < ' ' || c == '"' || c == '\\' ? $"\\u{(int)c:x4}" : c.ToString())) + "\"";

#if !UNITY_5_3_OR_NEWER
        class Reader
        {
            readonly string text;
            int at;

            public Reader(string text)
            {
                this.text = text;
            }

            /// <summary>Reads a value as this type, or passes over it if the type is null.</summary>
            public object Value(Type type)
            {
                if (Take('"')) return RestOfString();
                if (Take('[')) return RestOfArray(type?.GetElementType());
                if (Take('{')) return RestOfObject(type);
                int start = at;
                while (at < text.Length && ",]} \t\r\n".IndexOf(text[at]) < 0) at++;
                if (at == start) throw new FormatException($"expected a value at {at}");
                string word = text.Substring(start, at - start);
                return type == null || word == "null" ? null : Convert.ChangeType(word, type, CultureInfo.InvariantCulture);
            }

            bool Take(char symbol)
            {
                while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
                bool isNext = at < text.Length && text[at] == symbol;
                if (isNext) at++;
                return isNext;
            }

            char Next() => at < text.Length ? text[at++] : Fail();

            char Fail()
            {
                throw new FormatException($"the JSON is broken at {at}");
            }

            string RestOfString()
            {
                var result = new StringBuilder();
                for (char symbol = Next(); symbol != '"'; symbol = Next())
                {
                    if (symbol == '\\')
                    {
                        symbol = Next();
                        int escape = "bfnrt".IndexOf(symbol);
                        if (escape >= 0) symbol = "\b\f\n\r\t"[escape];
                        else if (symbol == 'u') symbol = (char)Convert.ToInt32($"{Next()}{Next()}{Next()}{Next()}", 16);
                    }
                    result.Append(symbol);
                }
                return result.ToString();
            }

            Array RestOfArray(Type element)
            {
                var items = new List<object>();
                for (; !Take(']'); Take(',')) items.Add(Value(element));
                var array = Array.CreateInstance(element ?? typeof(object), items.Count);
                for (int n = 0; n < items.Count; n++) array.SetValue(items[n], n);
                return array;
            }

            object RestOfObject(Type type)
            {
                object result = type == null ? null : Activator.CreateInstance(type);
                for (; !Take('}'); Take(','))
                {
                    string key = (string)Value(typeof(string));
                    if (!Take(':')) Fail();
                    FieldInfo field = type?.GetField(key);
                    object value = Value(field?.FieldType);
                    field?.SetValue(result, value);
                }
                return result;
            }
        }
#endif
    }
}
