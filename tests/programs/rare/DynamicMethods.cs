using System.Linq.Expressions;

static class DynamicMethods
{
    const int Batches = 8;
    const int BatchSize = 8;

    static readonly Type[] Elements = [typeof(byte), typeof(string), typeof(Guid)];

    // The runtime hands a collected method's handle to a later one, whose name and tokens differ.
    [MethodImpl(NoInlining)]
    static int CallOnce(int number)
    {
        var method = new DynamicMethod($"Dynamic{number}", typeof(int), [typeof(int)]);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldstr, new string('x', number));
        il.Emit(OpCodes.Callvirt, typeof(string).GetProperty(nameof(string.Length))!.GetMethod!);
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Newarr, Elements[number % Elements.Length]);
        il.Ops(OpCodes.Ldlen, OpCodes.Conv_I4, OpCodes.Add, OpCodes.Ret);
        return method.CreateDelegate<Func<int, int>>()(2);
    }

    static int ExpressionTrees()
    {
        int captured = 3;
        Expression<Func<string, int>> measure = text => text.Length * captured + new List<int> { 1, 2 }.Count;
        ParameterExpression divisor = Expression.Parameter(typeof(int));
        Expression guarded = Expression.TryCatch(
            Expression.Divide(Expression.Constant(12), divisor),
            Expression.Catch(typeof(DivideByZeroException), Expression.Constant(-1)));
        return measure.Compile()("four") + Expression.Lambda<Func<int, int>>(guarded, divisor).Compile()(0);
    }

    public static string Run()
    {
        int sum = 0;
        for (int number = 1; number <= Batches * BatchSize; number++)
        {
            sum += CallOnce(number);
            if (number % BatchSize == 0)
            {
                Collectibles.Collect();
            }
        }
        return $"{sum} {ExpressionTrees()}";
    }
}
