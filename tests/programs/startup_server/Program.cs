// An ASP.NET Core application that prints its loopback address, and serves until it is told to stop.
using System;
using System.Linq;
using System.Net;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

// Watching the content root for changed settings would scan whichever folder it runs in.
WebApplicationBuilder builder =
    WebApplication.CreateBuilder(new WebApplicationOptions { ContentRootPath = AppContext.BaseDirectory });
builder.Logging.ClearProviders();
builder.WebHost.ConfigureKestrel(server => server.Listen(IPAddress.Loopback, 0));

await using WebApplication app = builder.Build();
app.MapGet("/hello/{name}", (string name) => $"Hello, {name}");
app.MapGet("/squares/{count:int}", (int count) => Enumerable.Range(1, count).Select(n => new Square(n, n * n)));
await app.StartAsync();
Console.WriteLine(app.Urls.Single());
await app.WaitForShutdownAsync();

record Square(int Side, int Area);
