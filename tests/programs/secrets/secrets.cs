// Reads secrets from the environment, and gets them into compiled code in each way that the JIT allows.
using System;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Config
{
    public static readonly Guid ApiKey = Guid.Parse(Get("API_KEY"));
    public static readonly long Card = long.Parse(Get("CARD"));
    public static readonly long Account = long.Parse(Get("ACCOUNT")); // as wide as an address
    public static readonly int Pin = int.Parse(Get("PIN"));
    public static readonly byte Level = byte.Parse(Get("LEVEL"));
    public static readonly double Rate = double.Parse(Get("RATE"));
    public static readonly string Password = Get("PASSWORD");
    public static readonly string Mode = Get("LEVEL") == "173" ? "mode-alpha" : "mode-omega";

    // With an edited static constructor, different values are a change and not process state.
#if EDITED
    static Config() => Get("PIN");
#else
    static Config() { }
#endif

    public static string Get(string name) => Environment.GetEnvironmentVariable(name)!;
}

static class Reader
{
    [MethodImpl(NoInlining)] public static bool Key(Guid key) => key == Config.ApiKey;
    [MethodImpl(NoInlining)] public static bool Card(long card) => card == Config.Card;
    [MethodImpl(NoInlining)] public static long Account() => Config.Account * 100000;
    [MethodImpl(NoInlining)] public static bool Pin(int pin) => pin == Config.Pin;
    [MethodImpl(NoInlining)] public static int Folded(int x) => x + Config.Pin * 3;
    [MethodImpl(NoInlining)] public static int Negated() => -Config.Pin;
    [MethodImpl(NoInlining)] public static unsafe int Indexed(int* table) => table[Config.Pin];
    [MethodImpl(NoInlining)] public static int Level() => Config.Level;
    [MethodImpl(NoInlining)] public static double Rate(double x) => x * Config.Rate;
    [MethodImpl(NoInlining)] public static int Length() => Config.Password.Length;
    [MethodImpl(NoInlining)] public static int Character() => Config.Mode[5];
    [MethodImpl(NoInlining)] public static string Mode(bool isSet) => isSet ? Config.Mode : "mode-alpha";
}

static class Plain
{
#if EDITED
    [MethodImpl(NoInlining)] public static string Constant(int x) => x == 0x7654 ? "new literal" : "";
#else
    [MethodImpl(NoInlining)] public static string Constant(int x) => x == 0x4567 ? "old literal" : "";
#endif
}

static class Program
{
    static void EmitBody(ILGenerator il)
    {
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ldstr, Config.Password);
        il.Emit(OpCodes.Ldc_I4, int.Parse(Config.Get("PIN")));
        il.Emit(OpCodes.Call, typeof(Program).GetMethod(nameof(Use), BindingFlags.Static | BindingFlags.Public)!);
        il.Emit(OpCodes.Ret);
    }

    static void Generate()
    {
        var dynamicMethod = new DynamicMethod("Dynamic", typeof(int), [typeof(int)], typeof(Program));
        EmitBody(dynamicMethod.GetILGenerator());
        dynamicMethod.CreateDelegate<Func<int, int>>()(1);

        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("emitted"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("emitted").DefineType("Emitted", TypeAttributes.Public);
        ILGenerator il = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(string), [])
            .GetILGenerator();
        il.Emit(OpCodes.Ldstr, Config.Password);
        il.Emit(OpCodes.Ret);
        type.CreateType().GetMethod("Run")!.CreateDelegate<Func<string>>()();

        ParameterExpression text = Expression.Parameter(typeof(string));
        Expression.Lambda<Func<string, bool>>(Expression.Equal(text, Expression.Constant(Config.Password)), text)
            .Compile()("x");
        new Regex("^" + Config.Password + "[0-9]", RegexOptions.Compiled).IsMatch(Config.Password + "1");
    }

    [MethodImpl(NoInlining)] public static int Use(int x, string text, int number) => x + text.Length + number;

    static unsafe void Main()
    {
        Config.Get("PIN");
        Generate();
        fixed (int* table = new int[10000])
        {
            Reader.Indexed(table);
        }
        Reader.Key(Guid.Empty);
        Reader.Card(1);
        Reader.Account();
        Reader.Pin(1);
        Reader.Folded(1);
        Reader.Negated();
        Reader.Level();
        Reader.Rate(1);
        Reader.Length();
        Reader.Character();
        Reader.Mode(true);
        Plain.Constant(1);
    }
}
