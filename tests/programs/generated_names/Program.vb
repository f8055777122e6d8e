' As Program.cs, in Visual Basic.
Imports System
Imports System.Collections.Generic
Imports System.Linq
Imports System.Runtime.CompilerServices
Imports System.Threading.Tasks

Public Class Program
    ' INSERT

    <MethodImpl(MethodImplOptions.NoInlining)>
    Shared Function Invoke(callback As Func(Of Integer, Integer)) As Integer
        Return callback(7)
    End Function

    Shared Function Grown(factor As Integer) As Integer
        Return Invoke(Function(value) value * factor + 1111)
    End Function

    ' INSERT

    Shared Function Other(factor As Integer) As Integer
        Return Invoke(Function(value) value - factor) + Invoke(Function(value) value + 2)
    End Function

    Shared Iterator Function Iterate(count As Integer) As IEnumerable(Of Integer)
        Yield New With {.Count = count}.Count
    End Function

    Shared Async Function Later(count As Integer) As Task(Of Integer)
        Await Task.CompletedTask
        Return count
    End Function

    Shared Sub Main()
        Console.WriteLine(Grown(3) + Other(1) + Iterate(2).Sum() + Later(1).Result)
    End Sub
End Class
