using System.Numerics;

static class Interfaces
{
    interface IShape<TSelf> where TSelf : IShape<TSelf>
    {
        static abstract int Sides { get; }

        static virtual int Corners() => TSelf.Sides;
    }

    interface IGreeter
    {
        string Name { get; }

        string Greet() => "hello-" + Name;
    }

    interface IDescribed<T>
    {
        string Describe() => typeof(T).Name;
    }

    struct Triangle : IShape<Triangle>, IGreeter
    {
        public static int Sides => 3;

        public readonly string Name => "triangle";
    }

    sealed class Square : IShape<Square>, IGreeter, IDescribed<string>
    {
        public static int Sides => 4;

        public string Name => "square";
    }

    [MethodImpl(NoInlining)]
    static int StaticAbstract<T>() where T : IShape<T>
    {
        Func<int> corners = T.Corners;
        return T.Sides + T.Corners() + corners();
    }

    [MethodImpl(NoInlining)]
    static T Arithmetic<T>(T value) where T : INumber<T> => value * value + T.One;

    [MethodImpl(NoInlining)]
    static string DefaultMethod<T>(T greeter) where T : IGreeter => greeter.Greet();

    [MethodImpl(NoInlining)]
    static string GenericDefaultMethod() => ((IDescribed<string>)new Square()).Describe();

    public static string Run() =>
        $"{StaticAbstract<Triangle>()} {StaticAbstract<Square>()} {Arithmetic(3)} {Arithmetic(4m)} " +
        $"{DefaultMethod(new Triangle())} {DefaultMethod(new Square())} {GenericDefaultMethod()}";
}
