// Runs the class that its first argument names, so that one build serves every test.
using System;
using System.Linq;
using System.Reflection;

static class Program
{
    static void Main(string[] arguments)
    {
        MethodInfo main = Type.GetType(arguments[0]).GetMethod("Main", BindingFlags.Static | BindingFlags.NonPublic);
        main.Invoke(null, main.GetParameters().Select(_ => (object)arguments.Skip(1).ToArray()).ToArray());
    }
}
