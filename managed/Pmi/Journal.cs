using System;
using System.IO;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Jitdeck.Pmi;

/// <summary>
/// Tells src/dotnet/pmi_process.c what is in hand, so that it knows whom to blame for a crash or a hang.
/// A line is a letter, a token and perhaps a reason. Nothing is buffered.
/// </summary>
internal sealed class Journal(string path)
{
    private readonly SafeFileHandle _file = File.OpenHandle(path, FileMode.Open, FileAccess.Write, FileShare.ReadWrite);
    private long _size;

    internal void Begin(int token) => Write("B" + token + "\n");

    /// <param name="failure">Null where the step succeeded.</param>
    internal void End(int token, string? failure) =>
        Write(failure == null ? "E" + token + "\n" : "S" + token + " " + failure.ReplaceLineEndings(" ").Trim() + "\n");

    private void Write(string line)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(line);
        RandomAccess.Write(_file, bytes, _size);
        _size += bytes.Length;
    }
}
