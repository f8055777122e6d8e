// An ASP.NET Core application that sends itself some requests, prints the answers and exits.
using System;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Http.Json;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Logging;

int rounds = args.Length > 0 ? int.Parse(args[0]) : 40;

// Watching the content root for changed settings would scan whichever folder the test runs in.
WebApplicationBuilder builder =
    WebApplication.CreateSlimBuilder(new WebApplicationOptions { ContentRootPath = AppContext.BaseDirectory });
builder.Logging.ClearProviders();
builder.WebHost.ConfigureKestrel(server => server.Listen(IPAddress.Loopback, 0));

await using WebApplication app = builder.Build();
app.MapGet("/hello/{name}", (string name) => $"Hello, {name}");
app.MapGet("/squares/{count:int}", (int count) => Enumerable.Range(1, count).Select(n => n * n));
app.MapPost("/orders", (Order order) => order.Lines.Length == 0
    ? Results.BadRequest("an order needs a line")
    : Results.Ok(new Invoice(order.Customer, order.Lines.Sum(line => line.Count * line.Price))));
await app.StartAsync();

using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false });
client.BaseAddress = new Uri(app.Urls.Single());
for (int round = 1; round <= rounds; round++)
{
    string[] answers =
    [
        await Answer(client.GetAsync("/hello/world")),
        await Answer(client.GetAsync("/squares/5")),
        await Answer(client.GetAsync("/squares/many")),
        await Answer(client.PostAsJsonAsync("/orders", new Order("Ada", [new(2, 1.25m), new(1, 4m)]))),
        await Answer(client.PostAsJsonAsync("/orders", new Order("Ada", []))),
    ];
    if (round == rounds)
    {
        Array.ForEach(answers, Console.WriteLine);
    }
}
await app.StopAsync();

static async Task<string> Answer(Task<HttpResponseMessage> request)
{
    using HttpResponseMessage response = await request;
    return $"{(int)response.StatusCode} {await response.Content.ReadAsStringAsync()}";
}

record OrderLine(int Count, decimal Price);

record Order(string Customer, OrderLine[] Lines);

record Invoice(string Customer, decimal Total);
