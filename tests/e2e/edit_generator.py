"""Generates two builds of a C# program from a seed. Each case of it gets one edit, or none.

Case N is the namespace CaseN. Its class Edit holds what is edited, and the program prints one line for it.
In the second build every case also gains members, which moves its tokens and its generated names.
"""

import random
from dataclasses import dataclass

# Two more assemblies define this, so that only the assembly tells their types apart.
LIBRARY_SOURCE = "namespace Twin { public class Item { } public enum Kind { } }"
LIBRARY_ALIASES = ("left", "right")

PROLOGUE = """
extern alias left;
extern alias right;
#nullable disable
#pragma warning disable CS0169, CS0649, CS0184, CS0162, CS8321, CS0183, CS1998
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
"""

DECLARATIONS = """
public enum Metres { } public enum Miles { } public enum Bits : byte { }
public class Cat { } public class Dog { }
public struct Point { public int X; } public struct Size { public int X; }
public class Outer<T> { public class Inner { } public enum Mode { } }
public class Failure<T> : Exception { }
public class Holder<T> { public static string Name = Names.Of(typeof(T)); }
public static class Names {
    [MethodImpl(MethodImplOptions.NoInlining)] public static string Of(Type type) =>
        type.IsFunctionPointer ? $"fn({Of(type.GetFunctionPointerReturnType())})"
        : type.HasElementType
            ? $"{Of(type.GetElementType())}/{type.IsPointer}{(type.IsArray ? type.GetArrayRank() : 0)}"
        : $"{type.Assembly.GetName().Name}!{type.Name}" +
          $"[{string.Join(",", type.GenericTypeArguments.Select(Of))}]";
    [MethodImpl(MethodImplOptions.NoInlining)] public static string Of<T>() => Of(typeof(T));
}
"""

NO_INLINING = "[MethodImpl(MethodImplOptions.NoInlining)]"

# The two types of a pair are often alike to the JIT, and have one name in its listings.
VALUE_PAIRS = [("Metres", "Miles"), ("int", "Metres"), ("byte", "Bits"), ("Point", "Size"), ("long", "nint"),
               ("char", "ushort"), ("left::Twin.Kind", "right::Twin.Kind"),
               ("Outer<int>.Mode", "Outer<long>.Mode")]
REFERENCE_PAIRS = [("Cat", "Dog"), ("string", "Uri"), ("left::Twin.Item", "right::Twin.Item"),
                   ("Outer<Cat>.Inner", "Outer<Dog>.Inner")]
WRAPPERS = ["{}[]", "List<{}>", "Outer<{}>", "KeyValuePair<int, {}>", "Func<{}, string>"]
POINTER_WRAPPERS = ["{}*", "{}**", "delegate*<{}>", "delegate*<{}*>"]


def choose_types(rng, allows_pointers=False):
    if allows_pointers and rng.random() < 0.5:
        wrapper = rng.choice(POINTER_WRAPPERS)
        return [wrapper.format(name) for name in rng.choice(VALUE_PAIRS[:6])]
    pair = list(rng.choice(VALUE_PAIRS + REFERENCE_PAIRS))
    for _ in range(rng.choice((0, 0, 1, 1, 2))):
        wrapper = rng.choice(WRAPPERS)
        pair = [wrapper.format(name) for name in pair]
    return pair


@dataclass
class Template:
    """`members` are those of Edit, with @ where one of `variants` goes. Edit.Run() returns the output."""
    members: str
    variants: list
    helpers: str = ""


def method(expression, name="Run", parameters=""):
    return f"{NO_INLINING} public static unsafe object {name}({parameters}) => {expression};"


def make_typeof(rng):
    return Template(method("Names.Of(typeof(@))"), choose_types(rng, allows_pointers=True))


def make_array(rng):
    return Template(method("Names.Of(Make().GetType())") + method("new @[2]", "Make"),
                    [name for name in rng.choice(VALUE_PAIRS + REFERENCE_PAIRS)])


def make_type_test(rng):
    types = choose_types(rng)
    return Template(method("Test(Callees.Make())") + method("value is Outer<@>", "Test", "object value"),
                    types,
                    method(f"new Outer<{types[0]}>()", "Make"))


def make_overload(rng):
    types = choose_types(rng, allows_pointers=True)
    modifier = rng.choice(("", "ref "))
    overloads = "".join(method(index, "Take", f"{modifier}{name} value") for index, name in enumerate(types))
    return Template(f"{NO_INLINING} public static unsafe object Run() "
                    f"{{ @ value = default; return Callees.Take({modifier}value).ToString(); }}",
                    types, overloads)


def make_conversion(rng):
    types = rng.choice(VALUE_PAIRS[:1] + VALUE_PAIRS[6:])
    operators = "".join(f"{NO_INLINING} public static explicit operator {name}(Source source) "
                        f"=> ({name}){index};"
                        for index, name in enumerate(types))
    return Template(method("(int)(@)new Callees.Source()"), types, f"public class Source {{ {operators} }}")


def make_generic_overload(rng):
    name = rng.choice(("int", "Metres", "Cat"))
    return Template(method(f"Callees.Take<{name}>(@: default).ToString()"), ["generic", "exact"],
                    method(1, "Take<T>", "T generic") + method(2, "Take<T>", f"{name} exact"))


def make_type_argument(rng):
    return Template(method("Names.Of<@>().ToString()"), choose_types(rng))


def make_shared_lookup(rng):
    variants = rng.choice((["T", "U"], ["T[]", "U[]"], choose_types(rng), ["List<T>", "List<U>"]))
    use = rng.choice(("Names.Of(typeof(Dictionary<T, @>))", "Names.Of(new Dictionary<T, @>().GetType())",
                      "Names.Of<KeyValuePair<T, @>>().ToString()", "Holder<Tuple<@, T>>.Name",
                      "new Func<string>(Names.Of<Tuple<T, @>>)()"))
    return Template(method("Shared<Cat, Dog>()") + method(use, "Shared<T, U>"), variants)


def make_generic_static(rng):
    return Template(method("Holder<@>.Name"), choose_types(rng))


def make_static(rng):
    attribute = rng.choice(("", "[ThreadStatic]"))
    name = rng.choice(("int", "string"))
    value = {"int": "1", "string": '"set"'}[name]
    classes = "".join(f"public static class {owner} {{ {attribute} public static {name} Value; }}"
                      for owner in ("First", "Second"))
    return Template(method("Callees.Set() + \"\" + Read()") + method("Callees.@.Value", "Read"),
                    ["First", "Second"], classes + method(f"First.Value = {value}", "Set"))


def make_handler(rng):
    types = choose_types(rng)
    return Template(f"{NO_INLINING} public static object Run() {{ try {{ try {{ return Callees.Fail(); }} "
                    "catch (Failure<@>) { return 1; } } catch (Exception) { return 2; } }", types,
                    method(f"throw new Failure<{types[0]}>()", "Fail"))


def make_literal(rng):
    prefix = "x" * rng.choice((0, 5, 63, 64, 200))
    use = rng.choice(('"@"', 'new ArgumentException("@").Message', '"@"u8.ToArray()[^1]'))
    return Template(method(use), [prefix + "a", prefix + "b"])


def make_constant(rng):
    first = rng.choice((rng.randrange(1 << 20), rng.randrange(1 << 46, 1 << 47), rng.randrange(1 << 62)))
    use = rng.choice(("Callees.One() * @L", "(Callees.One() * @.0).ToString(\"R\")",
                      "new long[] { 1, 2, 3, 4, @ }[Callees.One() + 3]"))
    return Template(method(use), [str(first), str(first + (1 << 12))],
                    f"{NO_INLINING} public static int One() => 1;")


def make_native_call(rng):
    return Template('[DllImport("libm.so.6", EntryPoint = "@")] static extern double Native(double value);'
                    + method("Native(0.5)"), rng.sample(("sin", "cos", "tan", "exp"), 2))


def make_interface_call(rng):
    members = method("Call(new Callees.Pet())") + method("pet.@().ToString()", "Call", "Callees.IPet pet")
    return Template(members, ["Legs", "Ears"], "public interface IPet { int Legs(); int Ears(); } "
                    "public class Pet : IPet { public int Legs() => 4; public int Ears() => 2; }")


def make_generated_body(rng):
    body = rng.choice((
        "Callees.Call(value => value * @)",
        "Callees.Call(value => Callees.Call(inner => inner * value * @))",
        "Callees.Call(value => Callees.Call(inner => inner + value)) + Callees.Call(value => value * @)",
        "Numbers().Sum()", "Later().Result", "new { Value = Callees.Call(value => value * @) }.Value"))
    others = ("static IEnumerable<int> Numbers() { yield return Callees.Call(value => 1) * @; }"
              "static async Task<int> Later() { await Task.CompletedTask; "
              "return Callees.Call(value => 1) * @; }")
    return Template(method(body) + others, [str(number) for number in rng.sample(range(11, 99), 2)],
                    f"{NO_INLINING} public static int Call(Func<int, int> function) => function(7);")


def make_lambda_order(rng):
    first, second = (f"value => value * {number}" for number in rng.sample(range(11, 99), 2))
    return Template(method("Callees.Subtract(@)"), [f"{first}, {second}", f"{second}, {first}"],
                    method("left(1) - right(1)", "Subtract", "Func<int, int> left, Func<int, int> right"))


def make_local_function_choice(rng):
    functions = "".join(f"{NO_INLINING} static int {name}() => {number};"
                        for name, number in zip(("First", "Second"), rng.sample(range(99), 2)))
    return Template(f"{NO_INLINING} public static object Run() {{ return First() + Second() + 100 * @(); "
                    f"{functions} }}", ["First", "Second"])


TEMPLATES = [make_typeof, make_array, make_type_test, make_overload, make_conversion, make_generic_overload,
             make_type_argument, make_shared_lookup, make_shared_lookup, make_generic_static, make_static,
             make_handler, make_literal, make_constant, make_native_call, make_interface_call,
             make_generated_body, make_lambda_order, make_local_function_choice]


@dataclass
class Programs:
    old_source: str
    new_source: str
    edited_cases: set


def generate(seed, round_count):
    """Each round has an edited case of every template, and every third round is left unedited."""
    rng = random.Random(seed)
    sources = [PROLOGUE, PROLOGUE]
    edited_cases = set()
    case_count = round_count * len(TEMPLATES)
    for case in range(case_count):
        template = TEMPLATES[case % len(TEMPLATES)](rng)
        is_edited = case // len(TEMPLATES) % 3 != 2
        if is_edited:
            edited_cases.add(case)
        for side in (0, 1):
            unused = "".join(f"const int Unused{index} = 0;" for index in range(side * rng.randrange(1, 4)))
            members = template.members.replace("@", template.variants[side and is_edited])
            sources[side] += (f"namespace Case{case} {{ {DECLARATIONS}"
                              f"public static class Callees {{ {template.helpers} }}\n"
                              f"public static class Edit {{ {unused}\n{members} }} }}\n")
    calls = "".join(f"Console.WriteLine(Case{case}.Edit.Run());\n" for case in range(case_count))
    main = f"static class Program {{ static void Main() {{\n{calls}}} }}\n"
    return Programs(sources[0] + main, sources[1] + main, edited_cases)
