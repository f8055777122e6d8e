// Built with EDITED, each method of Edited has one change, and a new class moves every token and address.
// Nothing in Kept changes.
#pragma warning disable CS0649 // one of the pets is never counted
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;
#if EDITED
using Caught = System.FormatException;
using Choice = Size;
using Number = short;
using Pet = Dog;
#else
using Caught = System.OverflowException;
using Choice = Colour;
using Number = int;
using Pet = Cat;
#endif

#if EDITED
static class Added
{
    public static string Run(object value) => value is Version ? "a literal before all others" : "and another";
}
#else
static class Removed
{
    public static int Run(object value) => 1;
}
#endif

interface IPet
{
    int Legs();

    int Ears();
}

sealed class Cat : IPet
{
    public static int Count;

    public int Legs() => 4;

    public int Ears() => 2;
}

sealed class Dog : IPet
{
    public static int Count;

    public int Legs() => 4;

    public int Ears() => 2;
}

enum Colour { None }

enum Size { None }

static class Settings
{
    const string Preamble = "A literal that is long enough for the edit to come after its first 64 characters: ";
#if EDITED
    public const int Factor = 1235;
    public const long Wide = 0x7F12_3456_789B;
    public const double Scale = 2.75;
    public const string Greeting = "hullo \u001b[31m";
    public const string Complaint = "too small";
    public const string Long = Preamble + "two";
#else
    public const int Factor = 1234;
    public const long Wide = 0x7F12_3456_789A;
    public const double Scale = 2.25;
    public const string Greeting = "hello \u001b[31m";
    public const string Complaint = "too large";
    public const string Long = Preamble + "one";
#endif
    public static readonly int Limit = int.Parse(Factor.ToString());
}

static class Callees
{
    [MethodImpl(NoInlining)]
    public static int Take(Colour value) => 1;

    [MethodImpl(NoInlining)]
    public static int Take(Size value) => 1;

    [MethodImpl(NoInlining)]
    public static int Twin(ref int value) => value + 1;

    [MethodImpl(NoInlining)]
    public static int Twin(ref short value) => value + Settings.Factor;

#if EDITED
    [MethodImpl(NoInlining)]
#endif
    public static int Small(int value) => value * 3;
}

static class Edited
{
    public static int Constant(int value, char unused) => value * Settings.Factor;

    public static long LikeAnAddress() => Settings.Wide;

    public static double Data(double value) => value * Settings.Scale;

    public static string Literal() => Settings.Greeting;

    public static string LongLiteral() => Settings.Long;

    public static int Message(int value) => value < 100 ? value : throw new ArgumentException(Settings.Complaint);

    public static object Allocation() => new Pet();

    public static bool Cast(object value) => value is Pet;

    public static Type TypeObject() => typeof(Pet);

    public static object EnumArgument() => new List<Choice>();

    public static object EnumArray() => new Choice[3];

    public static int EnumOverload() => Callees.Take(default(Choice)) + 1;

    public static int ReferenceOverload(ref byte value) => Callees.Twin(ref Unsafe.As<byte, Number>(ref value)) + 1;

    public static long Hashed() => (long)typeof(Pet).TypeHandle.Value * 0x1234_5678_9ABC_DEF1;

    public static int Static() => Pet.Count++;

    public static int StaticValue() => Settings.Limit;

    public static int Inlining(int value) => Callees.Small(value) + 1;

    public static int Handler(string text)
    {
        try
        {
            return int.Parse(text);
        }
        catch (Caught)
        {
            return 0;
        }
    }

#if EDITED
    public static int Interface(IPet pet) => pet.Ears();

    public static int Table(int index) => ((ReadOnlySpan<byte>)[1, 2, 3, 5, 8, 14])[index];
#else
    public static int Interface(IPet pet) => pet.Legs();

    public static int Table(int index) => ((ReadOnlySpan<byte>)[1, 2, 3, 5, 8, 13])[index];
#endif
}

static class Kept
{
    static readonly string[] Words = ["one", "two"];
    [ThreadStatic]
    static int perThread;

    public static int Message(int value) => value < 100 ? value : throw new ArgumentException("kept");

    public static int Seeded(int value) => HashCode.Combine(value, "seed".GetHashCode());

    public static long Hashed() => (long)typeof(Cat).TypeHandle.Value * 0x1234_5678_9ABC_DEF1;

    public static int Statics(int index) => Words[index].Length + Cat.Count + Dog.Count + perThread++;

    public static int Interface(IPet one, IPet other) => one.Legs() + other.Legs();

    public static object Generic() => new Dictionary<Colour, List<string>>();

    public static int Guarded(int index)
    {
        Span<int> numbers = stackalloc int[64];
        numbers.Fill(index);
        return numbers[index];
    }

    public static int Handler(string text)
    {
        try
        {
            return int.Parse(text);
        }
        catch (OverflowException)
        {
            return 0;
        }
    }
}

static class Program
{
    // Three dynamic methods of one name, in another order when edited.
    static void Emit()
    {
#if EDITED
        int[] values = [30, 10, 21];
#else
        int[] values = [10, 20, 30];
#endif
        foreach (int value in values)
        {
            var method = new DynamicMethod("Emitted", typeof(int), null);
            var il = method.GetILGenerator();
            il.Emit(OpCodes.Ldc_I4, value);
            il.Emit(OpCodes.Ret);
            method.CreateDelegate<Func<int>>()();
        }
    }

    static void Main()
    {
        _ = HashCode.Combine("seed".GetHashCode());
        Emit();
        foreach (string name in "Added Removed Settings Cat Dog Callees Kept Edited".Split(' '))
        {
            if (Type.GetType(name) is not Type type)
            {
                continue;
            }
            RuntimeHelpers.RunClassConstructor(type.TypeHandle);
            foreach (var method in type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                RuntimeHelpers.PrepareMethod(method.MethodHandle);
            }
        }
    }
}
